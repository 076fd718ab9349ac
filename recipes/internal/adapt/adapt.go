// Package adapt presents our ZooKeeper recipes as the harness expects them.
package adapt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/queue"
)

// The settings that all our ZooKeeper recipes are tested with.
const (
	Store = "zookeeper"
	Lease = time.Second
)

// Recipe completes a recipe whose clients are each built on a connection of their own.
func Recipe[C any](
	recipe recipes.Recipe,
	connect func(ctx context.Context, servers []string, lease time.Duration) (C, error),
	build func(C, recipes.Config) recipes.Client,
) recipes.Recipe {
	recipe.Store, recipe.Lease = Store, Lease
	recipe.Open = func(ctx context.Context, config recipes.Config) (recipes.Client, error) {
		client, err := connect(ctx, config.Servers, config.Lease)
		if err != nil {
			return nil, err
		}
		return build(client, config), nil
	}
	return recipe
}

// Hold is what an acquire returns.
type Hold interface {
	Token() int64
	Valid() bool
}

// Locker is a lock in one mode, with the errors of package queue.
type Locker[H Hold] interface {
	Acquire(context.Context) (H, error)
	TryAcquire(context.Context) (H, error)
	Release(context.Context) error
}

// Lock is a recipes.Lock made of one Locker for each mode.
type Lock[H Hold] struct {
	io.Closer
	lease   time.Duration
	lockers map[recipes.Mode]Locker[H]
	holds   sync.Map // the latest Hold for each mode; it knows by itself when it has ended
}

// New returns a lock that closes client when it is closed.
func New[H Hold](client io.Closer, lease time.Duration, lockers map[recipes.Mode]Locker[H]) *Lock[H] {
	return &Lock[H]{Closer: client, lease: lease, lockers: lockers}
}

// Exclusive is New for a lock that has no read mode.
func Exclusive[H Hold](client io.Closer, lease time.Duration, locker Locker[H]) *Lock[H] {
	return New(client, lease, map[recipes.Mode]Locker[H]{recipes.Write: locker})
}

// Acquire implements recipes.Lock.
func (l *Lock[H]) Acquire(ctx context.Context, mode recipes.Mode, timeout time.Duration) (recipes.Grant, error) {
	locker, err := l.locker(mode)
	if err != nil {
		return recipes.Grant{}, err
	}
	acquire := locker.Acquire
	if timeout <= 0 {
		// A try waits for the server, but not for ever.
		acquire, timeout = locker.TryAcquire, 2*l.lease
	}
	timed, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	hold, err := acquire(timed)
	switch {
	case err == nil:
		grant := recipes.Grant{Held: true, Token: hold.Token()}
		l.holds.Store(mode, hold)
		return grant, nil
	case errors.Is(err, queue.ErrBusy), errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		return recipes.Grant{}, nil
	default:
		return recipes.Grant{}, err
	}
}

// Check implements recipes.Lock.
func (l *Lock[H]) Check(_ context.Context, mode recipes.Mode) (bool, error) {
	hold, ok := l.holds.Load(mode)
	return ok && hold.(H).Valid(), nil
}

// Release implements recipes.Lock. The harness repeats a release that fails, so it is no error that
// the hold was lost, or that an earlier call has undone the acquire.
func (l *Lock[H]) Release(ctx context.Context, mode recipes.Mode) error {
	locker, err := l.locker(mode)
	if err != nil {
		return err
	}
	if err := locker.Release(ctx); !errors.Is(err, queue.ErrLost) && !errors.Is(err, queue.ErrNotHeld) {
		return err
	}
	return nil
}

func (l *Lock[H]) locker(mode recipes.Mode) (Locker[H], error) {
	locker, ok := l.lockers[mode]
	if !ok {
		return nil, fmt.Errorf("this lock has no %q mode", mode)
	}
	return locker, nil
}
