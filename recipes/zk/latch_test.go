package zk_test

import (
	"testing"

	"github.com/lockpick/lockpick/recipes/zk"
)

func TestLeaderThatLosesItsSessionRejoinsAtTheBack(t *testing.T) {
	w := newWorld(t)
	p := w.peer(long)
	heard := make(chan bool, 4)
	a := p.Latch(w.path, "a", func(leading bool) { heard <- leading })
	b := w.peer(long).Latch(w.path, "b", nil)
	_, err := a.Await(w.ctx)
	w.is(err, zk.ErrNotRunning)

	a.Start()
	first, err := a.TryAwait(w.ctx)
	w.is(err, nil)
	b.Start()
	b.Start()
	_, err = b.TryAwait(w.ctx)
	w.is(err, zk.ErrBusy)
	w.that(a.HasLeadership() && !b.HasLeadership(), "the wrong latch leads")

	w.is(p.line.Expire(w.ctx, nil), nil)
	second, err := b.Await(w.ctx)
	w.is(err, nil)
	w.await(first.Lost())
	w.is(b.Close(w.ctx), nil)
	third, err := a.Await(w.ctx)
	w.is(err, nil)
	w.that(first.Token() < second.Token() && second.Token() < third.Token(), "the tokens did not rise")
	w.that(<-heard && !<-heard && <-heard, "the listener heard something else")

	w.is(a.Close(w.ctx), nil)
	w.that(!a.HasLeadership() && !<-heard, "a closed latch leads")
	_, err = a.Await(w.ctx)
	w.is(err, zk.ErrNotRunning)
	w.owns(p, 0)
}

func TestLoneLeaderMakesItsParentAgain(t *testing.T) {
	w := newWorld(t)
	p := w.peer(long)
	latch := p.Latch(w.path, "", nil)
	latch.Start()
	hold, err := latch.Await(w.ctx)
	w.is(err, nil)

	heal := p.line.Stall()
	w.is(p.line.Expire(w.ctx, nil), nil)
	w.is(w.cluster.Remove(w.ctx, w.path), nil)
	heal()
	w.await(hold.Lost())
	_, err = latch.Await(w.ctx)
	w.is(err, nil)
}
