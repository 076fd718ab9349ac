package network

import (
	"bytes"
	"encoding/json"
	"fmt"
	"syscall"
)

// alarm reads Toxiproxy's log, the only place where it tells that a proxy has stopped accepting, which
// is for good, or that the machine had no socket to dial with. Either would look like a lock that hangs.
type alarm func(error)

func (broken alarm) Write(line []byte) (int, error) {
	for _, errno := range []syscall.Errno{syscall.EMFILE, syscall.ENFILE, syscall.EADDRNOTAVAIL, syscall.ENOBUFS, syscall.ENOMEM} {
		if bytes.Contains(line, []byte(errno.Error())) {
			broken(fmt.Errorf("a proxy failed: %w", errno))
		}
	}
	var entry struct{ Error string }
	if bytes.Contains(line, []byte("Error while accepting client")) && json.Unmarshal(line, &entry) == nil {
		broken(fmt.Errorf("a proxy stopped accepting: %s", entry.Error))
	}
	return len(line), nil
}
