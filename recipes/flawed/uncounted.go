package flawed

import (
	"context"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/queue"
)

// uncounted breaks reentrancy when a holder acquires again and releases once: that frees the lock.
func uncounted() recipes.Recipe {
	return mutex("zk-uncounted", "lets a holder in again without counting, so one release frees it", func(line queue.Line) locker {
		return &uncountedLock{locker: newLocker(line)}
	})
}

type uncountedLock struct {
	locker
	hold *queue.Hold
}

func (l *uncountedLock) Acquire(ctx context.Context) (*queue.Hold, error) {
	return l.enter(ctx, l.locker.Acquire)
}

func (l *uncountedLock) TryAcquire(ctx context.Context) (*queue.Hold, error) {
	return l.enter(ctx, l.locker.TryAcquire)
}

func (l *uncountedLock) enter(ctx context.Context, acquire acquireFunc) (_ *queue.Hold, err error) {
	if l.hold == nil || !l.hold.Valid() {
		l.hold, err = acquire(ctx)
	}
	return l.hold, err
}
