package container

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/lockpick/lockpick/internal/host"
	"github.com/lockpick/lockpick/internal/shell"
)

// seat is one process's container.
type seat struct {
	image, dir string
	shell      func() (*remoteShell, error)
	furnished  bool
}

func (s *seat) Launch(command []string, log io.WriteCloser) (host.Running, error) {
	sh, err := s.shell()
	if err != nil {
		return nil, errors.Join(err, log.Close())
	}
	sh.logTo(log)
	if !s.furnished { // Only once: a server may rewrite its own configuration.
		if err := s.furnish(sh); err != nil {
			return nil, err
		}
		s.furnished = true
	}
	pid, err := sh.ask(`(` + shell.Join(command...) + ` </dev/null >&2 & echo $!; wait $!; echo "exited $?") &`)
	return &server{sh, pid, s.image}, err
}

// furnish copies the process's folder, which holds only text, into the container. Docker's own
// copy cannot write to a mount in memory.
func (s *seat) furnish(sh *remoteShell) error {
	script, files := []string{"cd " + memory}, os.DirFS(s.dir)
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			script = append(script, shell.Join("mkdir", "-p", path))
			return nil
		}
		text, err := fs.ReadFile(files, path)
		script = append(script, shell.Join("printf", "%s", string(text))+" >"+shell.Join(path))
		return err
	})
	if err != nil {
		return err
	}
	return sh.do(strings.Join(script, " && "))
}

func (s *seat) Empty(dir string) error {
	sh, err := s.shell()
	if err != nil {
		return err
	}
	return sh.do(shell.Join("rm", "-rf", dir) + " && " + shell.Join("mkdir", dir))
}

// server is a process in a container.
type server struct {
	shell      *remoteShell
	pid, image string
}

// The numbers of signals differ between a Mac and its containers.
var signalNames = map[syscall.Signal]string{syscall.SIGKILL: "KILL", syscall.SIGSTOP: "STOP", syscall.SIGCONT: "CONT"}

func (s *server) Signal(signal syscall.Signal) error {
	return s.shell.do("kill -s " + signalNames[signal] + " " + s.pid)
}

func (s *server) Pid() int { return 0 }

func (s *server) Wait() string {
	const killed = "137"
	status, open := <-s.shell.exits
	if !open {
		return errGone.Error()
	}
	if status != killed {
		time.Sleep(100 * time.Millisecond) // Its last words come on another stream, and may come later.
	}
	return fmt.Sprintf("exit status %s, in the image %s", status, s.image)
}
