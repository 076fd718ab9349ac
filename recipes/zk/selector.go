package zk

import (
	"context"

	"github.com/lockpick/lockpick/recipes/internal/queue"
)

// Selector is a candidate in a leader election that leads for as long as a function runs. It can
// share an election with latches. It is safe for concurrent use.
type Selector struct {
	latch *Latch
}

// Selector returns a candidate for the election at path. The id is stored in its node, for others to read.
//
// Each time that it comes to lead, it calls lead on its own goroutine. The context is cancelled when the
// hold is lost or the selector is closed. When lead returns the selector resigns, and then either
// queues again at the back or closes.
func (c *Client) Selector(path, id string, lead func(ctx context.Context, hold *Hold) (again bool)) *Selector {
	s := new(Selector)
	s.latch = c.latch(path, id, func(hold *queue.Hold) {
		ctx, cancel := context.WithCancelCause(hold.Context())
		defer cancel(ErrReleased)
		running := s.latch.ctx
		stop := context.AfterFunc(running, func() { cancel(context.Cause(running)) })
		defer stop()
		if running.Err() == nil && hold.Valid() && !lead(ctx, &Hold{hold}) {
			s.latch.stop()
		}
	})
	return s
}

// Start campaigns in the background. It does nothing the second time, or after Close.
func (s *Selector) Start() { s.latch.Start() }

// Await waits until the selector leads, as [Latch.Await] does. It may miss a term that is brief.
func (s *Selector) Await(ctx context.Context) (*Hold, error) { return s.latch.Await(ctx) }

// TryAwait is like Await, but returns [ErrBusy] once the selector is known to be behind another.
func (s *Selector) TryAwait(ctx context.Context) (*Hold, error) { return s.latch.TryAwait(ctx) }

// Close cancels the function's context, and resigns for good once the function has returned, so
// that no one else leads while it winds down. If the context ends first, that goes on in the
// background. The function itself must not call Close, and returns false instead.
func (s *Selector) Close(ctx context.Context) error {
	t := s.latch.stop()
	if t == nil {
		return nil
	}
	if err := t.over.Wait(ctx); err != nil {
		return err
	}
	return t.claim.Left(ctx)
}
