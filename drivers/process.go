package drivers

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lockpick/lockpick/internal/host"
	"github.com/lockpick/lockpick/recipes"
)

// exitPatience is how long a driver gets to exit by itself once its stdin has closed.
const exitPatience = 2 * time.Second

// process is one life of a driver.
type process struct {
	ctx  context.Context // ends when the process fails or is stopped; the cause says how
	fail context.CancelCauseFunc
	host *host.Host
	log  string

	stdin  io.WriteCloser
	exited chan struct{}
	checks atomic.Bool // it has answered a check, and so has worked

	mu      sync.Mutex
	lastID  int64
	pending map[int64]*call
	unsent  []byte
	sending bool
}

// call is a request that has had no reply.
type call struct {
	request
	sent  time.Time
	reply chan reply
}

func startProcess(command, log string) (_ *process, err error) {
	p := &process{log: log, exited: make(chan struct{}), pending: map[int64]*call{}}
	p.ctx, p.fail = context.WithCancelCause(context.Background())
	if p.host, err = host.New(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, p.host.Close())
		}
	}()
	stderr, err := os.OpenFile(log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer stderr.Close() //nolint:errcheck // Only the child writes to it.
	// A pipe of our own outlives Wait, so the last replies of a driver that exits are still read.
	replies, stdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdout.Close() //nolint:errcheck // Only the child writes to it.
	cmd := p.host.Command("/bin/sh", "-c", command)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	if p.stdin, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, replies.Close())
	}
	drained := make(chan struct{})
	go func() {
		defer replies.Close() //nolint:errcheck // It is only read.
		p.read(replies)
		close(drained)
		if !closedWithin(p.exited, exitPatience) {
			_ = p.broke("closed its stdout")
		}
	}()
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome.
		close(p.exited)
		closedWithin(drained, 100*time.Millisecond) // A child of its own may keep the pipe open.
		p.fail(exit{p.failure("exited (%s)", cmd.ProcessState)})
	}()
	return p, nil
}

// exit is the failure of a driver that has gone.
type exit struct{ error }

func (exit) Is(target error) bool { return target == recipes.ErrPanic }

// hung is the failure of a driver in which the library has stopped answering.
type hung struct{ error }

func (hung) Is(target error) bool { return target == recipes.ErrHung }

func (p *process) failure(format string, args ...any) error {
	return fmt.Errorf("the driver %s\n%s", fmt.Sprintf(format, args...), stderrOf(p.log))
}

func stderrOf(log string) string {
	if info, err := os.Stat(log); err == nil && info.Size() == 0 {
		return "It wrote nothing on stderr."
	}
	return "Its stderr ends:\n" + host.Tail(log)
}

// broke ends the process's use for a breach of the protocol.
func (p *process) broke(format string, args ...any) error {
	p.fail(p.failure(format, args...))
	return context.Cause(p.ctx)
}

func (p *process) read(stdout io.Reader) {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 {
			p.dispatch(line)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		_ = p.broke("printed a line of over %d bytes on stdout", maxLine)
	}
}

func (p *process) dispatch(line []byte) {
	var r reply
	if err := json.Unmarshal(line, &r); err != nil || r.ID == nil || r.OK == nil {
		why := `it needs "id" and "ok"; logs belong on stderr`
		if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
			why = fmt.Sprintf("%q cannot be a %s", mistyped.Field, mistyped.Value)
		}
		_ = p.broke("printed something on stdout that is not a reply (%s): %.200q", why, line)
		return
	}
	p.mu.Lock()
	c := p.pending[*r.ID]
	delete(p.pending, *r.ID)
	p.mu.Unlock()
	if c == nil {
		_ = p.broke("answered an unknown id, or one that it had answered already: %.200q", line)
		return
	}
	if c.Op == opHello {
		r.line = bytes.Clone(line)
	}
	c.reply <- r
}

// ask returns a reply that is ok, or an error.
func (p *process) ask(ctx context.Context, q request) (reply, error) {
	c := &call{request: q, sent: time.Now(), reply: make(chan reply, 1)}
	p.send(c)
	select {
	case r := <-c.reply:
		switch {
		case *r.OK:
			return r, nil
		case r.Panic:
			return r, fmt.Errorf("%w: %s", recipes.ErrPanic, r.Error)
		}
		return r, errors.New(r.Error)
	case <-p.ctx.Done():
		// Not every call that a dead driver leaves is the one that killed it.
		return reply{}, errors.New(context.Cause(p.ctx).Error())
	case <-ctx.Done():
		if q.Op == opOpen {
			go p.disown(c)
		}
		return reply{}, p.failure("did not answer %s within %s", q.Op, time.Since(c.sent).Round(time.Second))
	}
}

// disown closes a client that opens after its caller has gone. It would go on dialling proxies that
// have been lent to others.
func (p *process) disown(open *call) {
	select {
	case r := <-open.reply:
		if *r.OK {
			_, _ = p.ask(p.ctx, request{Op: opClose, Client: open.Client})
		}
	case <-p.ctx.Done():
	}
}

// send never blocks, even on a driver that has stopped reading. Requests made meanwhile share a write.
func (p *process) send(c *call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastID++
	c.ID, p.pending[p.lastID] = p.lastID, c
	line, _ := json.Marshal(c.request) // A request has nothing that JSON cannot hold.
	if p.unsent = append(append(p.unsent, line...), '\n'); !p.sending {
		p.sending = true
		go p.flush()
	}
}

func (p *process) flush() {
	for {
		p.mu.Lock()
		batch := p.unsent
		p.unsent, p.sending = nil, len(batch) > 0
		p.mu.Unlock()
		if len(batch) == 0 {
			return
		}
		_, _ = p.stdin.Write(batch) // A driver that no longer reads shows as exited or as hung.
	}
}

// stop ends the process and all that it started, and reports whether it exited by itself.
func (p *process) stop() (byItself bool, err error) {
	failed := p.ctx.Err() != nil
	p.fail(errors.New("the driver has been stopped"))
	_ = p.stdin.Close()
	byItself = !failed && closedWithin(p.exited, exitPatience)
	return byItself, p.host.Close()
}

func closedWithin(ch <-chan struct{}, d time.Duration) bool {
	select {
	case <-ch:
		return true
	case <-time.After(d):
		return false
	}
}
