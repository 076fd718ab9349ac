package zk_test

import (
	"context"
	"testing"
	"time"

	"github.com/lockpick/lockpick/recipes/zk"
)

func TestSelectorIsCancelledByALossAndQueuesAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.peer(long)
	began, ended := make(chan struct{}, 2), make(chan error, 2)
	s := p.Selector(w.path, "a", func(ctx context.Context, _ *zk.Hold) bool {
		began <- struct{}{}
		<-ctx.Done()
		ended <- context.Cause(ctx)
		return true
	})
	s.Start()
	w.await(began)
	w.is(p.line.Expire(w.ctx, nil), nil)
	w.await(began)
	w.is(<-ended, zk.ErrLost)
	w.is(s.Close(w.ctx), nil)
	w.is(<-ended, zk.ErrNotRunning)
	w.owns(p, 0)
}

func TestSelectorResignsWhenItsFunctionReturns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.peer(long)
	var tokens []int64
	done := make(chan struct{})
	s := p.Selector(w.path, "a", func(_ context.Context, hold *zk.Hold) bool {
		if tokens = append(tokens, hold.Token()); len(tokens) == 2 {
			close(done)
		}
		return len(tokens) < 2
	})
	s.Start()
	w.await(done)
	w.owns(p, 0)
	_, err := s.Await(w.ctx)
	w.is(err, zk.ErrNotRunning)
	w.that(len(tokens) == 2 && tokens[0] < tokens[1], "it did not lead twice, with rising tokens")
}

func TestClosedSelectorLeadsUntilItsFunctionReturns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	began, finish := make(chan struct{}), make(chan struct{})
	s := w.peer(long).Selector(w.path, "a", func(context.Context, *zk.Hold) bool {
		close(began)
		<-finish
		return true
	})
	s.Start()
	w.await(began)
	ctx, cancel := context.WithTimeout(w.ctx, 20*time.Millisecond)
	defer cancel()
	w.is(s.Close(ctx), context.DeadlineExceeded)

	next := w.peer(long).Latch(w.path, "b", nil)
	next.Start()
	_, err := next.TryAwait(w.ctx)
	w.is(err, zk.ErrBusy)
	close(finish)
	_, err = next.Await(w.ctx)
	w.is(err, nil)
}
