package storetest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockpick/lockpick/internal/store"
)

// socket is one end of a TCP connection, as Linux lists it.
type socket struct{ local, remote string }

// DirectLinks looks at the servers' sockets. It counts their connections, and describes those whose
// other end is in a server too, and so went round the proxies. It also fails the test if a server
// listens beyond loopback.
func DirectLinks(t testing.TB, c *store.Cluster) (total int, direct []string) {
	t.Helper()
	owners := map[string]int{}
	for _, p := range c.Host.Processes() {
		pid := p.Pid()
		fds, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		for _, fd := range fds {
			target, _ := os.Readlink(fd) // It may have been closed since.
			owners[target] = pid
		}
	}
	ends := map[socket]int{}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		data, _ := os.ReadFile(table) // There is no second table without IPv6; with neither, the total is zero.
		for line := range strings.Lines(string(data)) {
			const established, listening, loopback = "01", "0A", "0100007F:"
			fields := strings.Fields(line)
			switch pid := owners["socket:["+fields[9]+"]"]; {
			case pid != 0 && fields[3] == established:
				ends[socket{fields[1], fields[2]}] = pid
			case pid != 0 && fields[3] == listening && !strings.Contains(fields[1], loopback):
				t.Errorf("process %d listens on %s, beyond loopback", pid, fields[1])
			}
		}
	}
	for end, pid := range ends {
		if peer := ends[socket{end.remote, end.local}]; peer != 0 {
			direct = append(direct, fmt.Sprintf("process %d to process %d", pid, peer))
		}
	}
	return len(ends), direct
}
