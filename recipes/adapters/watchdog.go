package adapters

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/internal/redisadapt"
	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

// expiring is a library's lock that lasts until a deadline. It gets one call at a time.
type expiring interface {
	// obtain returns rediskey.ErrBusy if it was refused, whether or not it waited.
	obtain(ctx context.Context, wait bool) (deadline time.Time, err error)
	// extend returns rediskey.ErrLost if the library says that the lock is gone.
	extend(ctx context.Context) (deadline time.Time, err error)
	// release returns nil if the library says that nothing is held.
	release(ctx context.Context) error
}

// watchdog is what the Redis libraries leave to their user: it renews a lock in the background, and
// believes in it only until the latest deadline.
type watchdog struct {
	ttl  time.Duration
	life context.Context
	end  context.CancelFunc
	hold *rediskey.Hold

	mu   sync.Mutex // keeps renewals apart from the other calls
	lock expiring
}

// watched completes the recipe of a library's Redis mutex.
func watched(recipe recipes.Recipe, build func(redisadapt.Primaries, recipes.Config) expiring) recipes.Recipe {
	recipe.Promises = append(recipe.Promises, recipes.Renewing)
	return redisadapt.Mutex(recipe, redisadapt.Timeout,
		func(primaries redisadapt.Primaries, config recipes.Config) (adapt.Locker[*rediskey.Hold], io.Closer, error) {
			w := &watchdog{ttl: config.Lease, lock: build(primaries, config)}
			w.life, w.end = context.WithCancel(context.Background())
			return w, w, nil
		})
}

func (w *watchdog) Acquire(ctx context.Context) (*rediskey.Hold, error) { return w.acquire(ctx, true) }

func (w *watchdog) TryAcquire(ctx context.Context) (*rediskey.Hold, error) {
	return w.acquire(ctx, false)
}

func (w *watchdog) acquire(ctx context.Context, wait bool) (*rediskey.Hold, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(w.life, cancel)()

	w.mu.Lock()
	defer w.mu.Unlock()
	deadline, err := w.lock.obtain(ctx, wait)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, err
	}
	hold := rediskey.NewHold(w.life, 0, deadline)
	w.hold = hold
	go hold.Keep(w.ttl, func() (time.Time, error) { return w.renew(hold.Context()) })
	return hold, nil
}

func (w *watchdog) renew(held context.Context) (time.Time, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if held.Err() != nil {
		return time.Time{}, rediskey.ErrLost // by now the lock may stand for a later hold
	}
	// Redlock waits for every server, so one that is silent must not use up the lease.
	ctx, cancel := context.WithTimeout(context.Background(), redisadapt.Timeout(w.ttl))
	defer cancel()
	return w.lock.extend(ctx)
}

// Release goes to the library even if nothing is held, since what it does then is under test too.
func (w *watchdog) Release(ctx context.Context) error {
	if w.hold != nil {
		w.hold.Release()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.lock.release(ctx)
}

func (w *watchdog) Close() error {
	w.end()
	return nil
}
