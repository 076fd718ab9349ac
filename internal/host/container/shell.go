package container

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/client"
)

var errGone = errors.New("its container has stopped")

// remoteShell is a container's entry point. Asking it to start or signal a server takes about a
// millisecond, where restarting the container would take up to a second.
//
// On stdout it answers each request with a line, and says "exited STATUS" when a server ends.
// Its stderr is the server's log.
type remoteShell struct {
	stream  client.HijackedResponse
	answers chan string
	exits   chan string

	asking sync.Mutex
	mu     sync.Mutex
	log    io.WriteCloser
}

func newRemoteShell(stream client.HijackedResponse) *remoteShell {
	sh := &remoteShell{stream: stream, answers: make(chan string, 1), exits: make(chan string, 1)}
	stdout, feed := io.Pipe()
	go func() {
		_, err := stdcopy.StdCopy(feed, sh, stream.Reader)
		sh.logTo(nil)
		feed.CloseWithError(err)
	}()
	go func() {
		defer close(sh.answers)
		defer close(sh.exits)
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			if status, exited := strings.CutPrefix(lines.Text(), "exited "); exited {
				sh.exits <- status
			} else {
				sh.answers <- lines.Text()
			}
		}
	}()
	return sh
}

// ask runs a script that prints one line, and returns that.
func (sh *remoteShell) ask(script string) (string, error) {
	sh.asking.Lock()
	defer sh.asking.Unlock()
	// Giving up on the whole stream also ends the wait for a server's exit.
	defer time.AfterFunc(patience, sh.stream.Close).Stop()
	if _, err := io.WriteString(sh.stream.Conn, script+"\n"); err != nil {
		return "", errGone
	}
	answer, open := <-sh.answers
	if !open {
		return "", errGone
	}
	return answer, nil
}

// do runs a script that prints nothing.
func (sh *remoteShell) do(script string) error {
	status, err := sh.ask(script + "; echo $?")
	if err == nil && status != "0" {
		return fmt.Errorf("%.60q failed in its container, with status %s", script, status)
	}
	return err
}

func (sh *remoteShell) logTo(log io.WriteCloser) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	if sh.log != nil {
		_ = sh.log.Close()
	}
	sh.log = log
}

// Write takes the shell's stderr.
func (sh *remoteShell) Write(data []byte) (int, error) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	if sh.log != nil {
		_, _ = sh.log.Write(data) // A full disk must not end the stream.
	}
	return len(data), nil
}
