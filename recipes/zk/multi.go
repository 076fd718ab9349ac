package zk

import (
	"context"
	"slices"

	"github.com/lockpick/lockpick/recipes/internal/queue"
)

// MultiLock holds the mutexes at several paths, all or none. Its hold is lost when any of them is,
// and its one token fences them all. It is reentrant, and as with [Mutex] the value is the owner.
type MultiLock struct {
	group *queue.Group
}

// MultiLock returns a new owner for the locks at the paths. It takes them in sorted order, so
// multi-locks cannot deadlock however their callers list them.
func (c *Client) MultiLock(paths ...string) *MultiLock {
	return &MultiLock{queue.NewGroup(c.sessions, slices.Compact(slices.Sorted(slices.Values(paths))))}
}

// Acquire waits for all the locks until the context ends, and keeps those it has while it waits for
// the next. If it loses one meanwhile it starts again. After an error there is nothing to release.
func (m *MultiLock) Acquire(ctx context.Context) (*Hold, error) { return wrap(m.group.Acquire(ctx)) }

// TryAcquire is like Acquire, but returns [ErrBusy] rather than wait for someone else.
func (m *MultiLock) TryAcquire(ctx context.Context) (*Hold, error) {
	return wrap(m.group.TryAcquire(ctx))
}

// Release undoes one acquire, with the errors of [Mutex.Release]. It is needed after a loss too, to
// free the locks that were not lost.
func (m *MultiLock) Release(ctx context.Context) error { return m.group.Release(ctx) }
