package zk_test

import (
	"context"
	"testing"

	"github.com/lockpick/lockpick/recipes/zk"
)

func TestMultiLockHoldsAllOrNone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	x, y := w.path+"/x", w.path+"/y"
	p, other := w.peer(long), w.peer(long)
	m, second := p.MultiLock(y, x, y), other.Mutex(y)
	w.acquire(second)
	w.try(m, zk.ErrBusy)
	w.owns(p, 0)
	w.is(second.Release(w.ctx), nil)

	hold := w.acquire(m)
	w.that(w.acquire(m).Token() == hold.Token(), "a nested acquire has another token")
	w.is(m.Release(w.ctx), nil)
	w.try(other.Mutex(x), zk.ErrBusy)
	w.try(second, zk.ErrBusy)
	w.is(m.Release(w.ctx), nil)
	w.is(context.Cause(hold.Context()), zk.ErrReleased)
	w.is(m.Release(w.ctx), zk.ErrNotHeld)
	w.that(w.acquire(other.Mutex(x)).Token() > hold.Token(), "the token did not rise")

	_, err := p.MultiLock().Acquire(w.ctx)
	w.that(err != nil, "a lock of nothing was granted")
}

func TestMultiLockIsLostWithAnyPart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.peer(short)
	m := p.MultiLock(w.path+"/x", w.path+"/y")
	hold := w.acquire(m)
	w.is(w.cluster.Remove(w.ctx, w.path+"/x"), nil)
	w.await(hold.Lost())
	w.is(context.Cause(hold.Context()), zk.ErrLost)
	w.try(m, zk.ErrLost)
	w.is(m.Release(w.ctx), zk.ErrLost)
	w.owns(p, 0)
	w.acquire(m)
}

func TestMultiLockStartsAgainIfItLosesAPartWhileWaiting(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	x, y := w.path+"/x", w.path+"/y"
	p, other := w.peer(long), w.peer(long)
	second := other.Mutex(y)
	w.acquire(second)
	m := p.MultiLock(x, y)
	granted := w.queue(p, m)
	w.is(m.Release(w.ctx), zk.ErrNotHeld)
	w.is(p.line.Expire(w.ctx, nil), nil)
	w.is(second.Release(w.ctx), nil)
	w.that(granted().Valid(), "the hold is not valid")
	w.try(other.Mutex(x), zk.ErrBusy)
}
