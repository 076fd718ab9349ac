package zk

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes/internal/queue"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// ErrNotRunning means that a latch or a selector has not been started, or has been closed.
var ErrNotRunning = errors.New("zk: the candidate is not running")

// refusalPause is how long a latch waits to campaign again after the server has refused it.
const refusalPause = time.Second

// Latch is a candidate in a leader election. Candidates lead in the order in which they joined,
// and a leader that loses its hold joins again at the back. It is safe for concurrent use.
type Latch struct {
	line   queue.Line
	lead   func(*queue.Hold) // the term ends when it returns
	ctx    context.Context   // ends with the latch or its client
	cancel context.CancelCauseFunc

	mu   sync.Mutex
	term *term // nil before Start
}

// term is one campaign, and the leadership that it wins.
type term struct {
	claim    *queue.Claim
	hold     *queue.Hold
	over     *session.Outcome // set once lead has returned, or will not be called
	replaced chan struct{}
}

// Latch returns a candidate for the election at path. The id is stored in its node, for others to read.
//
// The listener, which may be nil, hears true and false in turn as leadership comes and goes. It is
// called on the latch's own goroutine, and must return promptly to hear of a loss in time.
func (c *Client) Latch(path, id string, listener func(leading bool)) *Latch {
	if listener == nil {
		listener = func(bool) {}
	}
	return c.latch(path, id, func(hold *queue.Hold) {
		listener(true)
		<-hold.Context().Done()
		listener(false)
	})
}

func (c *Client) latch(path, id string, lead func(*queue.Hold)) *Latch {
	l := &Latch{line: queue.NewLine(c.sessions, path), lead: lead}
	l.line.Data = []byte(id)
	l.ctx, l.cancel = context.WithCancelCause(c.sessions.Context())
	return l
}

// Start campaigns in the background until Close. It does nothing the second time, or after Close.
func (l *Latch) Start() {
	if first := l.succeed(nil); first != nil {
		go l.run(first)
	}
}

// Await waits until the latch leads, and returns its hold. If the context ends first, or the server
// refuses the campaign, it returns that error and the latch remains a candidate.
func (l *Latch) Await(ctx context.Context) (*Hold, error) {
	return wrap(l.await(ctx, (*queue.Claim).Await))
}

// TryAwait is like Await, but returns [ErrBusy] once the latch is known to be behind another.
func (l *Latch) TryAwait(ctx context.Context) (*Hold, error) {
	return wrap(l.await(ctx, (*queue.Claim).Poll))
}

// HasLeadership reports, without the network, whether the latch leads now. Two calls that say yes
// may have a loss between them; [Hold.Valid] tells that there was none.
func (l *Latch) HasLeadership() bool {
	t := l.current()
	return t != nil && t.hold.Valid()
}

// Close resigns for good. If the context ends first, the node is removed in the background.
func (l *Latch) Close(ctx context.Context) error {
	t := l.stop()
	if t == nil {
		return nil
	}
	t.claim.Abandon()
	return t.claim.Left(ctx)
}

// stop lets no further term start, and returns the last, if there was one.
func (l *Latch) stop() *term {
	l.cancel(ErrNotRunning)
	return l.current()
}

func (l *Latch) await(ctx context.Context, wait func(*queue.Claim, context.Context) error) (*queue.Hold, error) {
	for {
		t := l.current()
		if t == nil {
			return nil, ErrNotRunning
		}
		switch err := wait(t.claim, ctx); {
		case l.ctx.Err() != nil:
			return nil, context.Cause(l.ctx)
		case err != nil:
			return nil, err
		case t.hold.Valid():
			return t.hold, nil
		}
		select {
		case <-t.replaced:
		case <-l.ctx.Done():
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (l *Latch) run(t *term) {
	for ; t != nil; t = l.succeed(t) {
		if err := t.claim.Await(l.ctx); err == nil {
			l.lead(t.hold)
		} else if l.ctx.Err() == nil {
			l.line.Client.Logger().Warn("cannot campaign", "path", l.line.Dir, "error", err)
			_ = wait.For(l.ctx, refusalPause) // succeed looks at the context
		}
		t.claim.Abandon()
		t.over.Set(nil)
		_ = t.claim.Left(l.ctx) // the claim logs a refusal, and keeps trying
	}
}

// succeed starts the term after last. It returns nil if that has been done, or the latch is closed.
func (l *Latch) succeed(last *term) *term {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.term != last || l.ctx.Err() != nil {
		return nil
	}
	claim := l.line.Claim(queue.Latch, false)
	l.term = &term{claim: claim, hold: claim.NewHold(), over: session.NewOutcome(), replaced: make(chan struct{})}
	if last != nil {
		close(last.replaced)
	}
	return l.term
}

func (l *Latch) current() *term {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.term
}
