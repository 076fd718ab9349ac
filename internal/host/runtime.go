package host

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// Loopback is where the harness and its servers meet.
const Loopback = "127.0.0.1"

// Runtime runs a host's processes: as children, or somewhere else.
type Runtime interface {
	// Seat makes room for a process, which the harness will dial at the loopback addresses.
	Seat(p *Process, addrs []string) Seat
	Route() Route
	// Close removes the seats. Their processes have been killed.
	Close() error
}

// Seat is the place of one process, through all its restarts.
type Seat interface {
	// Launch starts the command among the files of the process's folder. It closes log once it is done with it.
	Launch(command []string, log io.WriteCloser) (Running, error)
	// Empty leaves a subfolder with nothing in it.
	Empty(dir string) error
}

// Running is one life of a process.
type Running interface {
	// Signal fails only if the process has gone.
	Signal(syscall.Signal) error
	// Wait returns when the process has gone, and says how it ended.
	Wait() string
	// Pid is its id on this machine, or zero if it has none.
	Pid() int
}

// Route is how servers and the harness reach each other.
type Route struct {
	Listen string // the IP at which the harness listens for servers
	Dial   string // the host that they dial to get there
}

// children is the runtime whose processes are the harness's own.
type children struct{ host *Host }

func (c children) Seat(p *Process, _ []string) Seat { return childSeat{c.host, p.Dir} }
func (children) Route() Route                       { return Route{Listen: Loopback, Dial: Loopback} }
func (children) Close() error                       { return nil }

type childSeat struct {
	host *Host
	dir  string
}

func (s childSeat) Launch(command []string, log io.WriteCloser) (Running, error) {
	defer log.Close() //nolint:errcheck // Only the child writes to it.
	cmd := s.host.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, log, log
	return child{cmd}, cmd.Start()
}

func (s childSeat) Empty(dir string) error {
	dir = filepath.Join(s.dir, dir)
	return errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700))
}

type child struct{ cmd *exec.Cmd }

func (c child) Signal(signal syscall.Signal) error { return c.cmd.Process.Signal(signal) }
func (c child) Pid() int                           { return c.cmd.Process.Pid }

func (c child) Wait() string {
	_ = c.cmd.Wait() // ProcessState has the outcome.
	return c.cmd.ProcessState.String()
}
