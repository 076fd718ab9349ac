package flawed

import (
	"context"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/queue"
)

// selfBlocking breaks reentrancy when a holder acquires again: it queues behind its own node.
func selfBlocking() recipes.Recipe {
	return mutex("zk-self-blocking", "promises to be reentrant, but queues behind itself", func(line queue.Line) locker {
		return &selfBlockingLock{line: line, holder: newLocker(line)}
	})
}

// selfBlockingLock makes a new owner for every acquire.
type selfBlockingLock struct {
	line   queue.Line
	holder locker
}

func (l *selfBlockingLock) Acquire(ctx context.Context) (*queue.Hold, error) {
	return l.enter(ctx, locker.Acquire)
}

func (l *selfBlockingLock) TryAcquire(ctx context.Context) (*queue.Hold, error) {
	return l.enter(ctx, locker.TryAcquire)
}

func (l *selfBlockingLock) Release(ctx context.Context) error { return l.holder.Release(ctx) }

func (l *selfBlockingLock) enter(ctx context.Context, acquire func(locker, context.Context) (*queue.Hold, error)) (*queue.Hold, error) {
	owner := newLocker(l.line)
	hold, err := acquire(owner, ctx)
	if err == nil {
		l.holder = owner
	}
	return hold, err
}
