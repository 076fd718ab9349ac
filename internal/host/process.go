package host

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

// Process is a server that can be killed and started again. Its output goes to one log throughout.
type Process struct {
	Name string
	Dir  string // its files, which a container takes a copy of at the first Start
	Log  string

	host *Host
	seat Seat

	mu      sync.Mutex
	command []string
	run     *run // nil while it is meant to be down
	frozen  bool
	retired bool
}

type run struct {
	Running
	exited chan struct{}
	killed atomic.Bool
}

// Process makes a folder for a server, which its first Start runs. It will listen at addrs, from Addr.
func (h *Host) Process(name string, addrs ...string) (*Process, error) {
	p := &Process{Name: name, Dir: filepath.Join(h.Dir, name), Log: filepath.Join(h.Dir, name+".log"), host: h}
	p.seat = h.Runtime.Seat(p, addrs)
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
	r := &run{exited: make(chan struct{})}
	if r.Running, err = p.seat.Launch(p.command, log); err != nil {
		return fmt.Errorf("start %s: %w", p.Name, err)
	}
	go func() {
		if outcome := r.Wait(); !r.killed.Load() {
			p.host.Fail(fmt.Errorf("%s stopped by itself (%s). Its log ends:\n%s", p.Name, outcome, Tail(p.Log)))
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
		_ = p.run.Signal(syscall.SIGKILL) // It fails only if the process has gone already.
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
		_ = p.run.Signal(signal) // The host reports a process that has gone.
		p.frozen = frozen
	}
}

// Empty leaves a subfolder of a process that is down with nothing in it.
func (p *Process) Empty(dir string) error { return p.seat.Empty(dir) }

// Awake reports whether the process is neither killed nor frozen.
func (p *Process) Awake() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.run != nil && !p.frozen
}

// Pid is the process's id, or zero while it is down or in a container.
func (p *Process) Pid() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.run == nil {
		return 0
	}
	return p.run.Pid()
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
	return LastLines(data)
}

// LastLines is Tail for a log in memory.
func LastLines(data []byte) string {
	lines := strings.Split(strings.TrimSpace(string(data[max(0, len(data)-4096):])), "\n")
	return "  " + strings.Join(lines[max(0, len(lines)-12):], "\n  ")
}
