package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func (s *session) eventually(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("waited a minute for %s", what)
		}
	}
}

// servers lists the processes that run in the session's temporary folder.
func (s *session) servers() (pids []int) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		var pid int
		if dir, _ := os.Readlink(link); strings.HasPrefix(dir, s.tmp) {
			_, _ = fmt.Sscanf(link, "/proc/%d/", &pid)
			pids = append(pids, pid)
		}
	}
	return pids
}

const longHistory = "out/long-zk-fair/history.jsonl"

// startLong starts a run that would last an hour, and returns once it has frozen a server.
func (s *session) startLong() (*exec.Cmd, *strings.Builder) {
	cmd := s.command("run", "--out", "out", s.write("long.yaml", "recipes: {zk-fair: pass}\nworkload: {duration: 1h}\nsteps: [freeze: follower]\n"))
	output := new(strings.Builder)
	cmd.Stdout, cmd.Stderr = output, output
	s.must(cmd.Start())
	s.Cleanup(func() { _ = cmd.Process.Kill() })
	s.eventually("the fault", func() bool {
		data, _ := os.ReadFile(filepath.Join(s.dir, longHistory))
		return strings.Contains(string(data), "is frozen")
	})
	if servers := s.servers(); len(servers) != 3 {
		s.Fatalf("the servers are %v", servers)
	}
	return cmd, output
}

func TestSignalsStopTheServersAndKeepTheHistory(t *testing.T) {
	for signal, code := range map[syscall.Signal]int{syscall.SIGINT: 2, syscall.SIGKILL: -1} {
		s := newSession(t)
		cmd, output := s.startLong()
		s.must(cmd.Process.Signal(signal))
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != code {
			t.Errorf("after %s: %s, want exit %d\n%s", signal, cmd.ProcessState, code, output)
		}
		s.eventually("the servers and their data to go", func() bool {
			left, _ := os.ReadDir(s.tmp)
			return len(s.servers())+len(left) == 0
		})
		s.run(2, "check", longHistory)
	}
}

func TestServerThatDiesByItselfGivesNoVerdict(t *testing.T) {
	s := newSession(t)
	cmd, output := s.startLong()
	s.must(syscall.Kill(s.servers()[0], syscall.SIGKILL))
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 3 {
		t.Errorf("%s, want exit 3", cmd.ProcessState)
	}
	s.contains(output.String(), "stopped by itself")
}

func TestDriversWholeProcessGroupEndsWithTheRun(t *testing.T) {
	s := newSession(t)
	s.run(0, "run", s.calm(), "--driver", `(cd "$TMPDIR" && exec sleep 600) & `+s.driver("none"))
	s.eventually("the driver's child to go", func() bool { return len(s.servers()) == 0 })
}
