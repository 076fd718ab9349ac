package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// peakMemory runs the program and returns the most memory, in MB, that it alone had resident.
// The kernel's own account of a child would include its servers.
func (s *session) peakMemory(code int, args ...string) float64 {
	cmd := s.command(args...)
	s.must(cmd.Start())
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	var kB float64
	for {
		select {
		case err := <-ended:
			if cmd.ProcessState.ExitCode() != code {
				s.Fatalf("%v, want exit %d", err, code)
			}
			return kB / 1000
		case <-time.After(20 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			_, peak, _ := strings.Cut(string(status), "VmHWM:")
			_, _ = fmt.Sscan(peak, &kB) // It has none once it has exited.
		}
	}
}

func BenchmarkMemoryWith200Clients(b *testing.B) {
	s := newSession(b)
	crowd := s.write("crowd.yaml", `
recipes: {zk-fair: pass}
workload: {clients: 200, duration: 20s}
nemesis: {every: 2s, faults: [partition, cut, expire, kill, crash]}`)
	b.ReportMetric(s.peakMemory(0, "run", crowd, "--seed", "1"), "peak-MB")
}
