// Package redisadapt connects Redis locks to their servers, and presents them as the harness expects.
package redisadapt

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/internal/queue"
	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

// The arrangements of servers.
const (
	Single   = "single"
	Sentinel = "sentinel"
	Redlock  = "redlock"
)

// Build makes one client's lock, which has the errors of package rediskey. The closer is called
// before the primaries are closed.
type Build[H adapt.Hold] func(Primaries, recipes.Config) (adapt.Locker[H], io.Closer, error)

// Mutex completes the recipe of a Redis mutex. Timeout turns the lease into how long a request waits.
func Mutex[H adapt.Hold](recipe recipes.Recipe, timeout func(lease time.Duration) time.Duration, build Build[H]) recipes.Recipe {
	recipe.Store, recipe.Kind, recipe.Lease = "redis", recipes.Mutex, time.Second
	recipe.Open = func(ctx context.Context, config recipes.Config) (recipes.Client, error) {
		primaries, err := connect(ctx, config, timeout(config.Lease))
		if err != nil {
			return nil, err
		}
		locker, closer, err := build(primaries, config)
		if err != nil {
			return nil, errors.Join(err, primaries.Close())
		}
		lockers := map[recipes.Mode]adapt.Locker[H]{recipes.Write: translated[H]{locker}}
		return adapt.New(closers{closer, primaries}, config.Lease, lockers), nil
	}
	return recipe
}

type closers struct{ lock, primaries io.Closer }

func (c closers) Close() error { return errors.Join(c.lock.Close(), c.primaries.Close()) }

// translated gives a lock the errors that package adapt knows.
type translated[H adapt.Hold] struct{ adapt.Locker[H] }

func (t translated[H]) TryAcquire(ctx context.Context) (H, error) {
	hold, err := t.Locker.TryAcquire(ctx)
	if errors.Is(err, rediskey.ErrBusy) {
		err = queue.ErrBusy
	}
	return hold, err
}

func (t translated[H]) Release(ctx context.Context) error {
	err := t.Locker.Release(ctx)
	if errors.Is(err, rediskey.ErrLost) || errors.Is(err, rediskey.ErrNotHeld) {
		return queue.ErrNotHeld
	}
	return err
}
