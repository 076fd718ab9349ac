package main

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/lockpick/lockpick/internal/shell"
)

// limited runs the program under a limit of the shell's.
func (s *session) limited(limit string, code int, args ...string) string {
	s.Helper()
	cmd := s.command(args...)
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", "ulimit " + limit + " && exec " + shell.Join(cmd.Args...)}
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		s.Fatalf("under ulimit %s: %s, want exit %d\n%s", limit, cmd.ProcessState, code, output)
	}
	s.nothingIsLeft()
	return string(output)
}

func TestTooFewDescriptorsGiveNoVerdict(t *testing.T) {
	s := newSession(t)
	crowd := s.write("crowd.yaml", "recipes: {redis: pass}\nworkload: {clients: 40, duration: 1s}\n")
	for _, limit := range []string{"30", "80", "150"} {
		s.contains(s.limited("-n "+limit, 3, "run", crowd), "too many open files", "ulimit -n")
	}
	// With room for few trials, many run in turn.
	s.limited("-n 150", 0, "run", s.write("one.yaml", "recipes: {redis: pass}\nsteps: [acquire: a]\n"), "--repeat", "20")
}

func TestDriverIsNotHeldToTheSoftLimit(t *testing.T) {
	s := newSession(t)
	s.limited("-Sn 64", 0, "run", s.calm(), "--driver", `test "$(ulimit -n)" -gt 64 && `+s.driver("none"))
}

func TestFullDiskGivesNoVerdict(t *testing.T) {
	s := newSession(t)
	// No file can grow past 200 blocks: neither the history nor a server's log of writes.
	output := s.limited("-f 200", 3, "run", "--out", "out", s.write("busy.yaml", "recipes: {redis: pass}\nworkload: {duration: 1m}\n"))
	if !regexp.MustCompile("file too large|stopped by itself").MatchString(output) {
		t.Errorf("the cause is not in:\n%s", output)
	}
}

func TestPortTakenWhileItsServerIsDownGivesNoVerdict(t *testing.T) {
	s := newSession(t)
	cmd, output := s.startUntil("is killed", "recipes: {redis: pass}\nsteps: [acquire: a, kill: {server: leader, for: 2s}]\n")
	configs, _ := filepath.Glob(filepath.Join(s.tmp, "*", "server-1", "redis.conf"))
	config, err := os.ReadFile(configs[0])
	s.must(err)
	var squatter net.Listener
	s.eventually("the port", func() bool {
		squatter, err = net.Listen("tcp", "127.0.0.1:"+regexp.MustCompile(`(?m)^port (\d+)`).FindStringSubmatch(string(config))[1])
		return err == nil
	})
	defer squatter.Close() //nolint:errcheck // It is only in the way.
	s.exits(cmd, 3, output)
	s.contains(output.String(), "Address already in use")
}

func TestNextRunRemovesWhatAKilledJobLeft(t *testing.T) {
	s := newSession(t)
	cmd, output := s.startLong()
	folders, _ := filepath.Glob(filepath.Join(s.tmp, "*"))
	calm := s.write("calm.yaml", "recipes: {redis: pass}\nsteps: [acquire: a]\n")
	s.must(s.command("run", calm).Run())
	if _, err := os.Stat(folders[0]); err != nil {
		t.Fatalf("the folder of a run that is under way was taken: %v", err)
	}
	// A cancelled CI job loses every process at once, the guards too.
	children, err := exec.Command("sh", "-c", "cat /proc/$0/task/*/children", strconv.Itoa(cmd.Process.Pid)).Output()
	s.must(err)
	s.must(cmd.Process.Signal(syscall.SIGSTOP))
	for child := range strings.FieldsSeq(string(children)) {
		pid, _ := strconv.Atoi(child)
		s.must(syscall.Kill(pid, syscall.SIGKILL))
	}
	s.must(cmd.Process.Kill())
	s.exits(cmd, -1, output)
	if _, err := os.Stat(folders[0]); err != nil {
		t.Fatalf("there is nothing for the next run to remove: %v", err)
	}
	s.run(0, "run", calm)
}

func TestFourCommandsAtOnceDoNotCollide(t *testing.T) {
	s := newSession(t)
	var commands sync.WaitGroup
	for _, args := range [][]string{{"ghost-node", "--recipe", "zk-fair"}, {"ghost-node", "--recipe", "zk-rw"}, {"holder-partition", "--recipe", "redis"}, {"holder-crash", "--recipe", "redis-wait"}} {
		commands.Go(func() {
			if output, err := s.command(append([]string{"run"}, args...)...).CombinedOutput(); err != nil {
				t.Errorf("%v: %v\n%s", args, err, output)
			}
		})
	}
	commands.Wait()
	s.nothingIsLeft()
	if results, _ := filepath.Glob(filepath.Join(s.dir, "lockpick-out", "*", "result.json")); len(results) != 4 {
		t.Errorf("the results are %v", results)
	}
}
