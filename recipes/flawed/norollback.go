package flawed

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/internal/queue"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// noRollback breaks orphan when it gets its first lock and gives up on a later one.
func noRollback() recipes.Recipe {
	return onZooKeeper("zk-no-rollback", "keeps the locks that it has when it cannot get the rest", recipes.Multi,
		func(client *session.Client, config recipes.Config) recipes.Client {
			var lock noRollbackLock
			for _, dir := range slices.Sorted(slices.Values(adapt.Resources(config))) {
				lock.parts = append(lock.parts, newLocker(queue.NewLine(client, dir)))
			}
			return adapt.Exclusive(client, config.Lease, &lock)
		})
}

type noRollbackLock struct {
	parts []locker
	depth int
}

// holds is valid while all of its parts are.
type holds []*queue.Hold

func (h holds) Token() int64 { return h[len(h)-1].Token() }

func (h holds) Valid() bool {
	return !slices.ContainsFunc(h, func(part *queue.Hold) bool { return !part.Valid() })
}

func (l *noRollbackLock) Acquire(ctx context.Context) (holds, error) {
	return l.collect(ctx, locker.Acquire)
}

func (l *noRollbackLock) TryAcquire(ctx context.Context) (holds, error) {
	return l.collect(ctx, locker.TryAcquire)
}

func (l *noRollbackLock) Release(ctx context.Context) (err error) {
	if l.depth == 0 {
		return queue.ErrNotHeld
	}
	l.depth--
	for _, part := range slices.Backward(l.parts) {
		err = cmp.Or(err, part.Release(ctx))
	}
	return err
}

func (l *noRollbackLock) collect(ctx context.Context, acquire func(locker, context.Context) (*queue.Hold, error)) (holds, error) {
	for {
		var all holds
		for _, part := range l.parts {
			hold, err := acquire(part, ctx)
			if err != nil {
				return nil, err
			}
			all = append(all, hold)
		}
		l.depth++
		if all.Valid() {
			return all, nil
		}
		_ = l.Release(ctx) // it can only report the loss that is the reason to start again
	}
}
