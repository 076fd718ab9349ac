package zk_test

import (
	"testing"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/recipes/zk"
)

func TestHerdSurvivesAnyLostMessage(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{network.Request, network.Reply} {
		for _, name := range []string{"create", "getData", "delete"} {
			t.Run(kind+" "+name, func(t *testing.T) {
				w := newWorld(t)
				holder, p := w.peer(long).HerdMutex(w.path), w.peer(long)
				first := w.acquire(holder)
				dropped, m := p.drop(kind, name), p.HerdMutex(w.path)
				granted := w.queue(p, m)
				w.is(holder.Release(w.ctx), nil)
				w.that(granted().Token() > first.Token(), "the token did not rise")
				w.try(holder, zk.ErrBusy)
				w.is(m.Release(w.ctx), nil)
				w.await(dropped)
				w.owns(p, 0)
				w.try(holder, nil)
			})
		}
	}
}

func TestRepeatedHerdReleaseSparesTheNextHolder(t *testing.T) {
	t.Parallel()
	for name, anew := range map[string]bool{"same parent": false, "new parent": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			a, b := w.peer(long), w.peer(long)
			m, next := a.HerdMutex(w.path), b.HerdMutex(w.path)
			w.acquire(m)
			reconnect := a.line.Hold(func(m *network.Message) bool { return m.Handshake })
			dropped, released := a.drop(network.Reply, "delete"), make(chan error)
			go func() { released <- m.Release(w.ctx) }()
			w.await(dropped)
			if anew {
				w.is(w.cluster.Remove(w.ctx, w.path), nil)
			}
			w.acquire(next)
			reconnect()
			w.is(<-released, nil)
			w.try(m, zk.ErrBusy)
		})
	}
}

func TestOustedHerdHolderSparesItsSuccessor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.peer(short)
	m := a.HerdMutex(w.path)
	hold := w.acquire(m)
	w.is(w.raw().Delete(w.path+"/holder", -1), nil)
	w.acquire(w.peer(long).HerdMutex(w.path))
	w.await(hold.Lost())
	w.owns(a, 0)
	w.is(m.Release(w.ctx), zk.ErrLost)
	w.try(m, zk.ErrBusy)
}
