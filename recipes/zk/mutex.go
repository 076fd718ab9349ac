package zk

import (
	"context"

	"github.com/lockpick/lockpick/recipes/internal/queue"
)

// Mutex is a reentrant lock. One from [Client.Mutex] is fair, and excludes Curator's
// InterProcessMutex on the same path.
//
// The Mutex value is the owner: an acquire on one that holds succeeds at once, from any goroutine.
// Goroutines that must exclude each other need a Mutex each.
type Mutex struct {
	handle queue.Handle
}

// Mutex returns a new owner for the lock at path. It sends nothing yet; the path and its parents
// are made when needed, and the server removes them when they are empty.
func (c *Client) Mutex(path string) *Mutex {
	return &Mutex{queue.NewOwner(queue.NewLine(c.sessions, path)).Handle(queue.Lock)}
}

// HerdMutex returns a new owner for an unfair lock at path: all race for one node, and each release
// wakes every waiter. It excludes only other herd mutexes. Prefer [Client.Mutex] if many may wait.
func (c *Client) HerdMutex(path string) *Mutex {
	return &Mutex{queue.NewOwner(queue.NewHerd(c.sessions, path)).Handle(queue.Receipt)}
}

// Acquire waits for the lock until the context ends. The context does not limit the hold. A waiter
// whose session expires queues again. After an error there is nothing to release.
//
// A nested acquire shares the outer hold. If that was lost, it returns [ErrLost] until every earlier
// acquire has been released.
func (m *Mutex) Acquire(ctx context.Context) (*Hold, error) { return wrap(m.handle.Acquire(ctx)) }

// TryAcquire is like Acquire, but returns [ErrBusy] rather than wait for someone else. It does wait
// for the server.
func (m *Mutex) TryAcquire(ctx context.Context) (*Hold, error) { return wrap(m.handle.TryAcquire(ctx)) }

// Release undoes one acquire, and the last frees the lock. It returns [ErrNotHeld] if there is none
// to undo. With any other error the acquire is still undone, so never repeat the call: [ErrLost] says
// that the hold had ended early, and the context's error that the node is being removed in the
// background.
func (m *Mutex) Release(ctx context.Context) error { return m.handle.Release(ctx) }

// Revoke asks those whose holds keep this lock from being acquired to release them, and does not wait
// for that. They hear of it through [Hold.Revoked], or Curator's makeRevocable. Waiters are not asked.
func (m *Mutex) Revoke(ctx context.Context) error { return m.handle.Revoke(ctx) }
