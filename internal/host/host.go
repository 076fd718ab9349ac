// Package host runs servers as child processes or on another Runtime, and sees to it that none
// outlives the harness. It knows no store.
package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
)

// Host owns a temporary folder, some ports and the processes started on it.
type Host struct {
	Dir     string
	Runtime Runtime // may be replaced before the first Process

	reaper, janitor *Guard
	life            context.Context
	fail            context.CancelCauseFunc

	mu        sync.Mutex
	processes []*Process
	ports     []io.Closer
}

// New returns a host with an empty folder.
func New() (*Host, error) {
	dir, err := os.MkdirTemp("", "lockpick-")
	if err != nil {
		return nil, err
	}
	h := &Host{Dir: dir}
	h.Runtime = children{h}
	h.life, h.fail = context.WithCancelCause(context.Background())
	// Every process joins the reaper's group. The janitor waits for them to die before it sweeps.
	if h.reaper, err = StartGuard("kill -KILL 0"); err == nil {
		h.janitor, err = StartGuard(`sleep 1 >/dev/null 2>&1; rm -rf -- "$1"`, dir)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start a shell: %w", err), os.Remove(dir))
	}
	return h, nil
}

// Command returns a command that dies with the host, and all that it starts with it.
func (h *Host) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: h.reaper.cmd.Process.Pid}
	return cmd
}

// Close kills the processes and removes the folder.
func (h *Host) Close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, p := range h.processes {
		p.retire()
	}
	err := h.Runtime.Close()
	_ = h.reaper.stdin.Close()
	_ = h.reaper.cmd.Wait() // It kills itself with its group.
	h.janitor.Dismiss()
	for _, port := range h.ports {
		_ = port.Close()
	}
	return errors.Join(err, os.RemoveAll(h.Dir))
}

// Life ends when a process exits without being told to. Its cause has the end of that one's log.
func (h *Host) Life() context.Context { return h.life }

// Err is the cause with which Life has ended, if it has.
func (h *Host) Err() error { return context.Cause(h.life) }

// Processes lists every process, whether it is up or not.
func (h *Host) Processes() []*Process {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.processes)
}
