package zk_test

import (
	"context"
	"path"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/recipes/zk"
)

func TestAnyLostMessageLeavesOneNodeThenNone(t *testing.T) {
	type message struct{ kind, name string }
	cases := [][]message{{{network.Event, "deleted"}}}
	for _, kind := range []string{network.Request, network.Reply} {
		for _, name := range []string{"create", "getChildren", "getData", "delete"} {
			cases = append(cases, []message{{kind, name}})
		}
		for _, name := range []string{"connect", "sync", "getChildren"} {
			cases = append(cases, []message{{network.Reply, "create"}, {kind, name}})
		}
	}
	for _, lost := range cases {
		last := lost[len(lost)-1]
		t.Run(last.kind+" "+last.name, func(t *testing.T) {
			w := newWorld(t)
			holder, p := w.peer(long).Mutex(w.path), w.peer(long)
			w.acquire(holder)
			var drops []<-chan struct{}
			for _, m := range lost {
				drops = append(drops, p.drop(m.kind, m.name))
			}
			m := p.Mutex(w.path)
			granted := w.queue(p, m)
			w.is(holder.Release(w.ctx), nil)
			w.that(granted().Valid(), "the hold is not valid")
			w.owns(p, 1)
			w.is(m.Release(w.ctx), nil)
			w.owns(p, 0)
			for _, dropped := range drops {
				w.await(dropped)
			}
			w.try(m, nil)
		})
	}
}

func TestCancelCleansUpACreateInFlight(t *testing.T) {
	for name, cut := range map[string]bool{"late reply": false, "lost reply": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			p := w.peer(long)
			ctx, cancel := context.WithCancel(w.ctx)
			defer cancel()
			returned := make(chan struct{})
			p.on(network.Reply, "create", func(m *network.Message) {
				cancel()
				<-returned
				if cut {
					m.Conn.Cut()
				}
			})
			_, err := p.Mutex(w.path).Acquire(ctx)
			close(returned)
			w.is(err, context.Canceled)
			w.acquire(w.peer(long).Mutex(w.path))
		})
	}
}

func TestReleaseFinishesInTheBackground(t *testing.T) {
	w := newWorld(t)
	p := w.peer(long)
	m := p.Mutex(w.path)
	w.acquire(m)
	heal := p.line.Stall()
	ctx, cancel := context.WithTimeout(w.ctx, 20*time.Millisecond)
	defer cancel()
	w.is(m.Release(ctx), context.DeadlineExceeded)
	p.line.Cut()
	heal()
	w.try(m, nil)
}

func TestCutOffHolderHearsBeforeTheNextIsGranted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a, b := w.peer(short), w.peer(long)
	m, next := a.Mutex(w.path), b.Mutex(w.path)
	hold := w.acquire(m)
	granted := w.queue(b, next)
	heal := a.line.Stall()
	granted()
	w.is(context.Cause(hold.Context()), zk.ErrLost)

	heal()
	w.try(m, zk.ErrLost)
	w.is(m.Release(w.ctx), zk.ErrLost)
	w.is(next.Release(w.ctx), nil)
	w.acquire(m)
	w.that(!hold.Valid(), "a lost hold came back")
}

func TestLostHoldInALingeringSessionIsRemoved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.peer(short)
	hold := w.acquire(a.Mutex(w.path))
	heal, err := a.line.Linger()
	w.is(err, nil)
	w.await(hold.Lost())
	heal()
	w.acquire(w.peer(long).Mutex(w.path))
}

func TestHoldOutlastsItsTimeoutAndACutWhileWaitersWriteNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a, b := w.peer(short), w.peer(short)
	m := a.Mutex(w.path)
	hold := w.acquire(m)
	granted := w.queue(b, b.Mutex(w.path))
	var wrote atomic.Bool
	b.line.Observe(func(m *network.Message) {
		if m.Name == "check" {
			wrote.Store(true)
		}
	})
	w.await(a.drop(network.Reply, "check"))
	time.Sleep(short)
	w.that(hold.Valid(), "the hold was lost")
	w.that(!wrote.Load(), "the waiter renewed")
	w.is(m.Release(w.ctx), nil)
	w.that(granted().Valid(), "a grant after a long wait is stale")
}

func TestHolderNoticesThatItsNodeWasDeleted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.peer(short)
	hold := w.acquire(a.Mutex(w.path))
	w.is(w.raw().Delete(path.Join(w.path, path.Base(w.owns(a, 1)[0])), -1), nil)
	w.await(hold.Lost())
}

func TestWaiterWithoutANodeQueuesAgain(t *testing.T) {
	for name, evict := range map[string]func(*world, peer) error{
		"expired": func(w *world, p peer) error { return p.line.Expire(w.ctx, nil) },
		"deleted": func(w *world, p peer) error {
			return w.raw().Delete(path.Join(w.path, path.Base(w.owns(p, 1)[0])), -1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			holder, p := w.peer(long).Mutex(w.path), w.peer(long)
			w.acquire(holder)
			granted := w.queue(p, p.Mutex(w.path))
			w.is(evict(w, p), nil)
			w.is(holder.Release(w.ctx), nil)
			granted()
			w.try(holder, zk.ErrBusy)
		})
	}
}
