// Package host runs servers as child processes or on another Runtime, and sees to it that none
// outlives the harness. It knows no store.
package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"

	"github.com/lockpick/lockpick/internal/wait"
)

// Host owns a temporary folder, some ports and the processes started on it.
type Host struct {
	Dir     string
	Runtime Runtime // may be replaced before the first Process

	reaper, janitor *Guard
	life            context.Context
	fail            context.CancelCauseFunc
	stopWatching    context.CancelFunc

	mu        sync.Mutex
	processes []*Process
	held      []io.Closer // the claims on its folder and its ports
}

// New returns a host with an empty folder.
func New() (*Host, error) {
	Descriptors()
	dir, claim, err := newFolder()
	if err != nil {
		return nil, fmt.Errorf("make a temporary folder: %w", err)
	}
	h := &Host{Dir: dir, held: []io.Closer{claim}}
	h.Runtime = children{h}
	h.life, h.fail = context.WithCancelCause(context.Background())
	// Every process joins the reaper's group. The janitor waits for them to die before it sweeps.
	if h.reaper, err = StartGuard("kill -KILL 0"); err == nil {
		h.janitor, err = StartGuard(`sleep 1 >/dev/null 2>&1; rm -rf -- "$1"`, dir)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start a shell: %w", err), claim.Close(), os.RemoveAll(dir))
	}
	watching, stop := context.WithCancel(h.life)
	h.stopWatching = stop
	go wait.Until(watching, scarcityPoll, func() (bool, error) { return false, h.Err() }) //nolint:errcheck // Life has it.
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
	h.stopWatching()
	for _, p := range h.processes {
		p.retire()
	}
	err := h.Runtime.Close()
	_ = h.reaper.stdin.Close()
	_ = h.reaper.cmd.Wait() // It kills itself with its group.
	h.janitor.Dismiss()
	err = errors.Join(err, os.RemoveAll(h.Dir))
	for _, claim := range h.held {
		_ = claim.Close()
	}
	return err
}

// Life ends when a process exits without being told to, or the machine runs out of disk or descriptors.
func (h *Host) Life() context.Context { return h.life }

// Fail ends Life.
func (h *Host) Fail(cause error) {
	if errors.Is(cause, syscall.EMFILE) {
		cause = errDescriptors()
	}
	h.fail(cmp.Or(h.scarcity(), cause))
}

// Err looks at the disk and the descriptors now, and returns the cause with which Life has ended, if it has.
func (h *Host) Err() error {
	if err := h.scarcity(); err != nil {
		h.fail(err)
	}
	return context.Cause(h.life)
}

// Processes lists every process, whether it is up or not.
func (h *Host) Processes() []*Process {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.processes)
}
