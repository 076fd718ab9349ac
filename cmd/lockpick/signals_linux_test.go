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

func (s *session) nothingIsLeft() {
	s.Helper()
	s.eventually("the servers and their data to go", func() bool {
		left, _ := os.ReadDir(s.tmp)
		return len(s.servers())+len(left) == 0
	})
}

func (s *session) history() string {
	histories, _ := filepath.Glob(filepath.Join(s.dir, "out", "*", "history.jsonl"))
	return strings.Join(histories, "")
}

// startUntil starts a run, and returns once its history has some text.
func (s *session) startUntil(text, scenario string, flags ...string) (*exec.Cmd, *strings.Builder) {
	cmd := s.command(append([]string{"run", "--out", "out", s.write("long.yaml", scenario)}, flags...)...)
	output := new(strings.Builder)
	cmd.Stdout, cmd.Stderr = output, output
	s.must(cmd.Start())
	s.Cleanup(func() { _ = cmd.Process.Kill() })
	s.eventually(text, func() bool {
		data, _ := os.ReadFile(s.history())
		return strings.Contains(string(data), text)
	})
	return cmd, output
}

// startLong starts a run that would last an hour, and returns once it has frozen a server.
func (s *session) startLong() (*exec.Cmd, *strings.Builder) {
	cmd, output := s.startUntil("is frozen", "recipes: {zk-fair: pass}\nworkload: {duration: 1h}\nsteps: [freeze: follower]\n")
	if servers := s.servers(); len(servers) != 3 {
		s.Fatalf("the servers are %v", servers)
	}
	return cmd, output
}

func (s *session) exits(cmd *exec.Cmd, code int, output *strings.Builder) {
	s.Helper()
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != code {
		s.Errorf("%s, want exit %d\n%.2000s", cmd.ProcessState, code, output)
	}
}

// SIGQUIT ends a Go program as a panic does, with no deferred call run.
func TestSignalsStopTheServersAndKeepTheHistory(t *testing.T) {
	for signal, code := range map[syscall.Signal]int{syscall.SIGINT: 2, syscall.SIGTERM: 2, syscall.SIGQUIT: 2, syscall.SIGKILL: -1} {
		s := newSession(t)
		cmd, output := s.startLong()
		s.must(cmd.Process.Signal(signal))
		s.exits(cmd, code, output)
		s.nothingIsLeft()
		s.run(2, "check", s.history())
	}
}

func TestFrozenDriverEndsWithAKilledHarness(t *testing.T) {
	s := newSession(t)
	cmd, output := s.startUntil("acquire", "workload: {duration: 1h}\n", "--driver", `cd "$TMPDIR" && `+s.driver("none"))
	for _, pid := range s.servers() {
		s.must(syscall.Kill(pid, syscall.SIGSTOP))
	}
	s.must(cmd.Process.Kill())
	s.exits(cmd, -1, output)
	s.nothingIsLeft()
}

func TestServerThatDiesByItselfGivesNoVerdict(t *testing.T) {
	s := newSession(t)
	cmd, output := s.startLong()
	s.must(syscall.Kill(s.servers()[0], syscall.SIGKILL))
	s.exits(cmd, 3, output)
	s.contains(output.String(), "stopped by itself")
}

func TestStoppedHarnessRaisesNoAlarm(t *testing.T) {
	s := newSession(t)
	cmd, output := s.startUntil("acquire", "recipes: {zk-fair: pass}\nbound: 1s\nsteps: [acquire: a, acquire: b, sleep: 1s, release: a, await: b]\n")
	s.must(cmd.Process.Signal(syscall.SIGSTOP))
	time.Sleep(2 * time.Second) // longer than the lease and the bound
	s.must(cmd.Process.Signal(syscall.SIGCONT))
	s.exits(cmd, 0, output)
	s.contains(output.String(), "the machine fell behind")
}

func TestDriversWholeProcessGroupEndsWithTheRun(t *testing.T) {
	s := newSession(t)
	s.run(0, "run", s.calm(), "--driver", `(cd "$TMPDIR" && exec sleep 600) & `+s.driver("none"))
	s.eventually("the driver's child to go", func() bool { return len(s.servers()) == 0 })
}
