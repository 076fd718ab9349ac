package host

import (
	"io"
	"os/exec"
	"syscall"
)

// Guard is a shell that acts when its stdin closes, which the kernel does however the harness ends.
// Unlike a parent-death signal, that works on every Unix.
type Guard struct {
	cmd   *exec.Cmd
	stdin io.Closer
}

// StartGuard starts a guard whose action is a script with arguments.
func StartGuard(action string, args ...string) (*Guard, error) {
	// Its name keeps it out of the way of "pkill -f lockpick".
	cmd := exec.Command("/bin/sh", append([]string{"-c", "trap '' HUP INT TERM; read -r _; " + action, "guard"}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &Guard{cmd, stdin}, cmd.Start()
}

// Dismiss ends the guard before it has acted.
func (g *Guard) Dismiss() {
	_ = g.cmd.Process.Kill()
	_ = g.cmd.Wait()
}
