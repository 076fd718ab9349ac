package zk_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	gozk "github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes/zk"
)

func TestWaitersAreGrantedInOrderWithRisingTokens(t *testing.T) {
	w := newWorld(t)
	holder := w.peer(long).Mutex(w.path)
	last := w.acquire(holder)
	var (
		waiters []*zk.Mutex
		grants  []func() *zk.Hold
	)
	for range 4 {
		p := w.peer(long)
		m := p.Mutex(w.path)
		waiters, grants = append(waiters, m), append(grants, w.queue(p, m))
	}
	for i, granted := range grants {
		w.is(holder.Release(w.ctx), nil)
		w.is(context.Cause(last.Context()), zk.ErrReleased)
		hold := granted()
		w.that(hold.Token() > last.Token(), "the token did not rise")
		holder, last = waiters[i], hold
	}
}

func TestOnlyTheOwnerReentersAndReleases(t *testing.T) {
	w := newWorld(t)
	p := w.peer(long)
	owner, other := p.Mutex(w.path), p.Mutex(w.path)
	outer := w.acquire(owner)
	w.that(w.acquire(owner).Token() == outer.Token(), "a nested hold has its own token")
	w.is(other.Release(w.ctx), zk.ErrNotHeld)
	w.is(owner.Release(w.ctx), nil)
	w.that(outer.Valid(), "one release undid two acquires")
	w.try(other, zk.ErrBusy)
	w.is(owner.Release(w.ctx), nil)
	w.that(!outer.Valid(), "a released hold is valid")
	w.is(owner.Release(w.ctx), zk.ErrNotHeld)
	w.try(other, nil)
}

func TestWaiterThatGivesUpLetsNoOnePass(t *testing.T) {
	w := newWorld(t)
	a, b, c := w.peer(long), w.peer(long), w.peer(long)
	holder := a.Mutex(w.path)
	w.acquire(holder)
	ctx, cancel := context.WithCancel(w.ctx)
	parked, failed := b.parked(), make(chan error)
	go func() {
		_, err := b.Mutex(w.path).Acquire(ctx)
		failed <- err
	}()
	w.await(parked)
	granted := w.queue(c, c.Mutex(w.path))

	parkedAgain := c.parked()
	cancel()
	w.is(<-failed, context.Canceled)
	w.await(parkedAgain)
	w.is(holder.Release(w.ctx), nil)
	granted()
}

func TestTokensRiseAfterTheParentIsRemoved(t *testing.T) {
	w := newWorld(t)
	m, raw := w.peer(long).Mutex(w.path+"/deep/lock"), w.raw()
	first := w.acquire(m)
	w.is(m.Release(w.ctx), nil)
	w.is(wait.Until(w.ctx, 10*time.Millisecond, func() (bool, error) {
		exists, _, err := raw.Exists(w.path)
		return !exists, err
	}), nil)
	w.that(w.acquire(m).Token() > first.Token(), "the token did not rise")
}

func TestWaitsForCuratorAmongThousandsOfForeignChildren(t *testing.T) {
	w := newWorld(t)
	raw, acl := w.raw(), gozk.WorldACL(gozk.PermAll)
	ops := []any{&gozk.CreateRequest{Path: w.path, Acl: acl}}
	for i := range 3000 {
		ops = append(ops, &gozk.CreateRequest{Path: fmt.Sprintf("%s/_c_%060d", w.path, i), Acl: acl})
	}
	_, err := raw.Multi(ops...)
	w.is(err, nil)
	theirs, err := raw.Create(w.path+"/_c_0b5c6c1e-7d0a-4a55-9d55-0c2f6f0e8a11-lock-", nil, gozk.FlagEphemeralSequential, acl)
	w.is(err, nil)

	p := w.peer(long)
	granted := w.queue(p, p.Mutex(w.path))
	w.is(raw.Delete(theirs, -1), nil)
	granted()
}

func TestBadPathsAreRefused(t *testing.T) {
	w := newWorld(t)
	p := w.peer(long)
	for _, path := range []string{"", "/", "jobs", "/jobs/", "/a//b", "/a/../b", "/a\x00"} {
		w.try(p.Mutex(path), gozk.ErrInvalidPath)
	}
}
