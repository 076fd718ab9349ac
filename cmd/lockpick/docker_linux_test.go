package main

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lockpick/lockpick/docker"
	"github.com/lockpick/lockpick/internal/host/container"
)

func TestDocker(t *testing.T) {
	if _, err := container.Find(); err != nil {
		t.Skip(err)
	}
	t.Run("verdicts", func(t *testing.T) {
		s := newSession(t)
		r := s.result(0, "run", "ghost-node", "zk-vs-redis", "--backend", "docker")
		failover := s.result(0, "run", "leader-failover", "--recipe", "zk-fair", "--backend", "docker")
		for _, run := range append(r.Runs, failover.Runs...) {
			if run.Settings.Backend != "docker" || run.Settings.Image != docker.Image {
				t.Errorf("%s with %s ran under %+v", run.Scenario, run.Recipe, run.Settings)
			}
		}
		s.contains(s.read(filepath.Join(filepath.Dir(failover.Runs[0].History), "server-1.log")), "INFO")
	})
	t.Run("auto, freeze and wipe", func(t *testing.T) {
		s := newSession(t)
		s.env = []string{"PATH=/nowhere"}
		stdout, _ := s.run(0, "run", s.write("wipe.yaml", `
recipes: {redis: exclusion}
lease: 30s
steps:
  - freeze: {server: leader, for: 50ms}
  - acquire: a
  - wipe: leader
  - heal: all
  - acquire: b
`))
		s.contains(stdout, "--backend docker")
	})
	t.Run("nothing is exposed or left", testDockerLeftovers)
}

func testDockerLeftovers(t *testing.T) {
	s := newSession(t)
	guarded, guardedOutput := s.startInDocker("guarded")
	failing, failingOutput := s.startInDocker("failing")
	s.env = []string{"PATH=/nowhere"} // Its guard cannot find docker.
	killed, _ := s.startInDocker("killed")
	s.staysLocal(guarded)

	s.docker("pause", s.containers(killed)[0]) // Nor can this container remove itself.
	s.must(killed.Process.Kill())
	_ = killed.Wait()
	if s.owned(killed) != 2 {
		t.Fatal("the killed run left no container and network to remove")
	}
	s.run(0, "run", s.write("next.yaml", "recipes: {redis: pass}\nsteps: [acquire: a]\n"), "--backend", "docker")
	if dead, alive := s.owned(killed), s.owned(guarded); dead != 0 || alive != 2 {
		t.Errorf("after the next run, the killed one has %d things and a living one %d\n%s", dead, alive, guardedOutput)
	}

	s.docker("exec", s.containers(failing)[0], "sh", "-c", `kill $(grep -lx redis-server /proc/[0-9]*/comm | cut -d/ -f3)`)
	if _ = failing.Wait(); failing.ProcessState.ExitCode() != couldNotRun || s.owned(failing) != 0 {
		t.Errorf("with its server gone, a run ended with %s and left %d things", failing.ProcessState, s.owned(failing))
	}
	s.contains(failingOutput.String(), "stopped by itself", "SIGTERM")

	s.must(guarded.Process.Kill())
	_ = guarded.Wait()
	s.eventually("a killed run's things to go with no next run", func() bool { return s.owned(guarded) == 0 })
}

// startInDocker starts a run that would last an hour, and returns once its server serves.
func (s *session) startInDocker(name string) (*exec.Cmd, *strings.Builder) {
	file := s.write("idle.yaml", "recipes: {redis: pass}\nsteps: [acquire: a, release: a, sleep: 1h]\n")
	cmd, output := s.command("run", file, "--backend", "docker", "--out", name), new(strings.Builder)
	cmd.Env = append(cmd.Env, "TMPDIR="+s.TempDir())
	cmd.Stdout, cmd.Stderr = output, output
	s.must(cmd.Start())
	s.Cleanup(func() { _ = cmd.Process.Kill() })
	s.eventually("the run to begin", func() bool {
		data, _ := os.ReadFile(filepath.Join(s.dir, name, "idle-redis", "history.jsonl"))
		return len(data) > 0
	})
	return cmd, output
}

func (s *session) docker(args ...string) []string {
	s.Helper()
	out, err := exec.Command("docker", args...).CombinedOutput()
	if err != nil {
		s.Fatalf("docker %v: %v\n%s", args, err, out)
	}
	return strings.Fields(string(out))
}

func ownedBy(run *exec.Cmd) string {
	return fmt.Sprint("--filter=label=lockpick.pid=", run.Process.Pid)
}

func (s *session) containers(run *exec.Cmd) []string { return s.docker("ps", "-aq", ownedBy(run)) }
func (s *session) networks(run *exec.Cmd) []string {
	return s.docker("network", "ls", "-q", ownedBy(run))
}
func (s *session) owned(run *exec.Cmd) int { return len(s.containers(run)) + len(s.networks(run)) }

// staysLocal asserts that a run publishes only on loopback, and listens only there and on its own network.
func (s *session) staysLocal(run *exec.Cmd) {
	published := s.docker("inspect", "-f", "{{range .NetworkSettings.Ports}}{{range .}}[{{.HostIp}}] {{end}}{{end}}", s.containers(run)[0])
	if !slices.Equal(published, []string{"[127.0.0.1]"}) {
		s.Errorf("its port is published on %v", published)
	}
	allowed := append(s.docker("network", "inspect", "-f", "{{range .IPAM.Config}}{{.Gateway}} {{end}}", s.networks(run)[0]), "127.0.0.1")
	sockets := map[string]bool{}
	fds, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", run.Process.Pid))
	for _, fd := range fds {
		target, _ := os.Readlink(fd) // It may have been closed since.
		sockets[target] = true
	}
	listeners := 0
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		data, _ := os.ReadFile(table) // There is no second table without IPv6.
		for line := range strings.Lines(string(data)) {
			const listening = "0A"
			if fields := strings.Fields(line); fields[3] == listening && sockets["socket:["+fields[9]+"]"] {
				listeners++
				hex, _, _ := strings.Cut(fields[1], ":")
				number, _ := strconv.ParseUint(hex, 16, 32)
				if ip, _ := netip.AddrFromSlice(binary.NativeEndian.AppendUint32(nil, uint32(number))); !slices.Contains(allowed, ip.String()) {
					s.Errorf("it listens on %s", fields[1])
				}
			}
		}
	}
	if listeners == 0 {
		s.Error("found none of its listeners")
	}
}

func TestBackendMistakes(t *testing.T) {
	s := newSession(t)
	s.env = []string{"DOCKER_HOST=unix://" + s.dir + "/none"}
	for flags, want := range map[string]string{
		"--backend dokcer":            "docker",
		"--backend docker":            "no Docker daemon answers",
		"--backend process --image x": "needs the docker backend",
		"--image x --image y":         "one image",
		"--image reddis=x":            "redis",
	} {
		_, stderr := s.run(couldNotRun, append([]string{"run", "ghost-node"}, strings.Fields(flags)...)...)
		s.contains(stderr, want)
	}
}
