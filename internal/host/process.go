package host

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

// Process is a server that can be killed and started again. Its output goes to one log throughout.
type Process struct {
	Name string
	Dir  string // its working folder
	Log  string

	host *Host

	mu      sync.Mutex
	command []string
	run     *run // nil while it is meant to be down
	frozen  bool
	retired bool
}

type run struct {
	cmd    *exec.Cmd
	exited chan struct{}
	killed atomic.Bool
}

// Process makes a folder for a server, which its first Start runs.
func (h *Host) Process(name string) (*Process, error) {
	p := &Process{Name: name, Dir: filepath.Join(h.Dir, name), Log: filepath.Join(h.Dir, name+".log"), host: h}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.processes = append(h.processes, p)
	return p, os.Mkdir(p.Dir, 0o700)
}

// Start runs the command, or with none the one it ran before. It does nothing if the process is up.
func (p *Process) Start(command ...string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.retired {
		return errors.New("the host has closed")
	}
	if p.run != nil {
		return nil
	}
	if len(command) > 0 {
		p.command = command
	}
	log, err := os.OpenFile(p.Log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close() //nolint:errcheck // Only the child writes to it.
	r := &run{cmd: p.host.Command(p.command[0], p.command[1:]...), exited: make(chan struct{})}
	r.cmd.Dir, r.cmd.Stdout, r.cmd.Stderr = p.Dir, log, log
	if err := r.cmd.Start(); err != nil {
		return fmt.Errorf("start %s: %w", p.Name, err)
	}
	go func() {
		_ = r.cmd.Wait() // ProcessState has the outcome.
		if !r.killed.Load() {
			p.host.fail(fmt.Errorf("%s stopped by itself (%s). Its log ends:\n%s", p.Name, r.cmd.ProcessState, Tail(p.Log)))
		}
		close(r.exited)
	}()
	p.run = r
	return nil
}

// Kill sends SIGKILL and waits for the process to go.
func (p *Process) Kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.run != nil {
		p.run.killed.Store(true)
		_ = p.run.cmd.Process.Kill() // It fails only if the process has gone already.
		<-p.run.exited
		p.run, p.frozen = nil, false
	}
}

// Freeze sends SIGSTOP, or with false SIGCONT.
func (p *Process) Freeze(frozen bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	signal := syscall.SIGCONT
	if frozen {
		signal = syscall.SIGSTOP
	}
	if p.run != nil {
		_ = p.run.cmd.Process.Signal(signal) // The host reports a process that has gone.
		p.frozen = frozen
	}
}

// Awake reports whether the process is neither killed nor frozen.
func (p *Process) Awake() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.run != nil && !p.frozen
}

// Pid is the process's id, or zero while it is down.
func (p *Process) Pid() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.run == nil {
		return 0
	}
	return p.run.cmd.Process.Pid
}

func (p *Process) retire() {
	p.mu.Lock()
	p.retired = true
	p.mu.Unlock()
	p.Kill()
}

// Tail returns the last lines of a log, indented, for an error message.
func Tail(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return "  " + err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(data[max(0, len(data)-4096):])), "\n")
	return "  " + strings.Join(lines[max(0, len(lines)-12):], "\n  ")
}
