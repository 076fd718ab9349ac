package zk_test

import (
	"testing"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/recipes/zk"
)

func TestReadersShareAndWaitOnlyForEarlierWriters(t *testing.T) {
	w := newWorld(t)
	a, b, c, d := w.peer(long), w.peer(long), w.peer(long), w.peer(long)
	first, one, two := a.RWMutex(w.path), b.RWMutex(w.path), c.RWMutex(w.path)
	w.acquire(first.Writer())
	oneReads, twoReads := w.queue(b, one.Reader()), w.queue(c, two.Reader())
	lastWrites := w.queue(d, d.RWMutex(w.path).Writer())

	w.is(first.Writer().Release(w.ctx), nil)
	oneReads()
	read := twoReads()
	w.try(first.Reader(), zk.ErrBusy) // behind the waiting writer
	w.try(one.Writer(), zk.ErrUpgrade)

	parkedAgain := d.parked()
	w.is(two.Reader().Release(w.ctx), nil)
	w.await(parkedAgain)
	w.is(one.Reader().Release(w.ctx), nil)
	w.that(lastWrites().Token() > read.Token(), "the token did not rise")
}

func TestDowngradeKeepsTokenAndPlace(t *testing.T) {
	for _, lost := range []string{"nothing", network.Request, network.Reply} {
		t.Run(lost+" lost", func(t *testing.T) {
			w := newWorld(t)
			a, b, c := w.peer(long), w.peer(long), w.peer(long)
			rw, reader := a.RWMutex(w.path), b.RWMutex(w.path).Reader()
			write := w.acquire(rw.Writer())
			reads := w.queue(b, reader)
			writes := w.queue(c, c.RWMutex(w.path).Writer())
			read := w.acquire(rw.Reader())

			dropped := a.drop(lost, "create") // the swap is named for its first change
			w.is(rw.Writer().Release(w.ctx), nil)
			if lost != "nothing" {
				w.await(dropped)
			}
			w.that(read.Valid() && !write.Valid(), "the wrong hold ended")
			w.that(read.Token() == write.Token(), "the token changed")
			reads()

			parkedAgain := c.parked()
			w.is(reader.Release(w.ctx), nil)
			w.await(parkedAgain)
			w.is(rw.Reader().Release(w.ctx), nil)
			w.that(writes().Token() > read.Token(), "the token did not rise")
		})
	}
}
