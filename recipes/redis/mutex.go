package redis

import (
	"context"

	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

// Mutex is a lock that is neither fair nor reentrant. Goroutines can share one, as they do a
// sync.Mutex: each acquire that succeeds needs a release, even if its hold was lost.
type Mutex struct {
	key *rediskey.Mutex
}

// Mutex returns a handle on the lock with that key. It sends nothing yet.
func (c *Client) Mutex(key string) *Mutex { return &Mutex{c.keys.Mutex(key)} }

// Acquire polls for the lock until the context ends. The context does not limit the hold. After an
// error there is nothing to release: a key that may have been set is deleted in the background.
func (m *Mutex) Acquire(ctx context.Context) (*Hold, error) {
	hold, err := m.key.Acquire(ctx)
	return (*Hold)(hold), err
}

// TryAcquire returns [ErrBusy] where Acquire would wait for a holder. It still waits for the server,
// and for the replicas.
func (m *Mutex) TryAcquire(ctx context.Context) (*Hold, error) {
	hold, err := m.key.TryAcquire(ctx)
	return (*Hold)(hold), err
}

// Release ends the hold and deletes its key, never someone else's. Call it once, whatever it returns:
// [ErrLost] says that the hold had ended early, and the context's error that the key is being deleted
// in the background. On a Mutex that has not acquired, it returns [ErrNotHeld].
func (m *Mutex) Release(ctx context.Context) error { return m.key.Release(ctx) }
