package adapters

import (
	"context"
	"errors"
	"time"

	"github.com/bsm/redislock"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/redisadapt"
	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

func redislockRecipe() recipes.Recipe {
	return watched(recipes.Recipe{
		Name:       "redislock",
		About:      "the Lock of github.com/bsm/redislock, unmodified",
		Topologies: []string{redisadapt.Single, redisadapt.Sentinel},
	}, func(primaries redisadapt.Primaries, config recipes.Config) expiring {
		return &redislockLock{client: redislock.New(primaries[0]), key: config.Resource, ttl: config.Lease}
	})
}

type redislockLock struct {
	client *redislock.Client
	key    string
	ttl    time.Duration
	lock   *redislock.Lock // the latest; its methods accept nil
}

// stopwatch is a retry strategy that notes a moment before each attempt. The library does not say
// when the one that succeeded was sent, and the call as a whole may outlast the time to live.
type stopwatch struct {
	delay  time.Duration // zero allows one attempt
	before time.Time
}

func (s *stopwatch) NextBackoff() time.Duration {
	s.before = time.Now()
	return s.delay
}

func (l *redislockLock) obtain(ctx context.Context, patient bool) (time.Time, error) {
	for {
		retry := &stopwatch{before: time.Now()}
		if patient {
			retry.delay = redisadapt.RetryDelay
		}
		lock, err := l.client.Obtain(ctx, l.key, l.ttl, &redislock.Options{RetryStrategy: retry})
		switch {
		case err == nil:
			l.lock = lock
			return rediskey.Deadline(retry.before, l.ttl), nil
		case errors.Is(err, redislock.ErrNotObtained):
			return time.Time{}, rediskey.ErrBusy
		case !patient || wait.For(ctx, redisadapt.RetryDelay) != nil:
			// Obtain gives up at the first failed request, so riding out a failover is left to its caller.
			return time.Time{}, err
		}
	}
}

func (l *redislockLock) extend(ctx context.Context) (time.Time, error) {
	deadline := rediskey.Deadline(time.Now(), l.ttl)
	err := l.lock.Refresh(ctx, l.ttl, nil)
	if errors.Is(err, redislock.ErrNotObtained) {
		err = rediskey.ErrLost
	}
	return deadline, err
}

func (l *redislockLock) release(ctx context.Context) error {
	if err := l.lock.Release(ctx); !errors.Is(err, redislock.ErrLockNotHeld) {
		return err
	}
	return nil
}
