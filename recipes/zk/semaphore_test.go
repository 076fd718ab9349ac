package zk_test

import (
	"fmt"
	"testing"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/recipes/zk"
)

func (w *world) permit(s *zk.Semaphore, want error) *zk.Permit {
	w.Helper()
	permit, err := s.TryAcquire(w.ctx)
	w.is(err, want)
	return permit
}

func TestWaitersComeInWhicheverHolderLeaves(t *testing.T) {
	t.Parallel()
	const permits = 3
	for leaver := range permits {
		t.Run(fmt.Sprint(leaver), func(t *testing.T) {
			w := newWorld(t)
			holders, a, b := w.peer(long).Semaphore(w.path, permits), w.peer(long), w.peer(long)
			var held []*zk.Permit
			for range permits {
				held = append(held, w.permit(holders, nil))
			}
			w.permit(holders, zk.ErrBusy)
			first := park(w, a, a.Semaphore(w.path, permits).Acquire)
			second := park(w, b, b.Semaphore(w.path, permits).Acquire)

			w.is(held[leaver].Release(w.ctx), nil)
			w.that(first().Valid(), "the permit is not valid")
			w.is(held[(leaver+1)%permits].Release(w.ctx), nil)
			second()
			w.permit(holders, zk.ErrBusy)
		})
	}
}

func TestSemaphoreWaiterOutlivesALostEvent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	holders, p := w.peer(long).Semaphore(w.path, 2), w.peer(long)
	w.permit(holders, nil)
	nearest := w.permit(holders, nil)
	granted := park(w, p, p.Semaphore(w.path, 2).Acquire)
	dropped := p.drop(network.Event, "deleted")
	w.is(nearest.Release(w.ctx), nil)
	granted()
	w.await(dropped)
}

func TestOnePermitIsAMutexThatIsNotReentrant(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.peer(long)
	s := p.Semaphore(w.path, 1)
	first := w.permit(s, nil)
	w.permit(s, zk.ErrBusy)
	w.is(first.Release(w.ctx), nil)
	second := w.permit(s, nil)
	w.is(first.Release(w.ctx), zk.ErrNotHeld)
	w.that(second.Valid() && !first.Valid(), "a repeated release touched another permit")

	_, err := p.Semaphore(w.path, 0).Acquire(w.ctx)
	w.that(err != nil && w.ctx.Err() == nil, "a semaphore without permits was not refused")
}
