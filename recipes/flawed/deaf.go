package flawed

import (
	"context"
	"sync/atomic"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/internal/queue"
)

// deaf breaks notice when the holder's session is expired, and exclusion when it is cut off.
func deaf() recipes.Recipe {
	return mutex("zk-deaf", "never learns that its session has ended", func(line queue.Line) adapt.Locker[deafHold] {
		return &deafLock{lock: newLocker(line)}
	})
}

type deafLock struct {
	lock  locker
	depth atomic.Int64
}

// deafHold is valid for as long as it has not been released.
type deafHold struct {
	*queue.Hold
	depth *atomic.Int64
}

func (h deafHold) Valid() bool { return h.depth.Load() > 0 }

func (l *deafLock) Acquire(ctx context.Context) (deafHold, error) {
	return l.count(l.lock.Acquire(ctx))
}

func (l *deafLock) TryAcquire(ctx context.Context) (deafHold, error) {
	return l.count(l.lock.TryAcquire(ctx))
}

func (l *deafLock) Release(ctx context.Context) error {
	l.depth.Store(max(l.depth.Load()-1, 0))
	return l.lock.Release(ctx)
}

func (l *deafLock) count(hold *queue.Hold, err error) (deafHold, error) {
	if err == nil {
		l.depth.Add(1)
	}
	return deafHold{hold, &l.depth}, err
}
