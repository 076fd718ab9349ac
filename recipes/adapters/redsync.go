package adapters

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/go-redsync/redsync/v4"
	redsyncredis "github.com/go-redsync/redsync/v4/redis"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/redisadapt"
	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

func redsyncRecipe() recipes.Recipe {
	return watched(recipes.Recipe{
		Name:       "redsync",
		About:      "the Mutex of github.com/go-redsync/redsync, unmodified",
		Topologies: []string{redisadapt.Single, redisadapt.Redlock, redisadapt.Sentinel},
	}, newRedsyncLock)
}

type redsyncLock struct{ mutex *redsync.Mutex }

func newRedsyncLock(primaries redisadapt.Primaries, config recipes.Config) expiring {
	var pools []redsyncredis.Pool
	for _, rdb := range primaries {
		pools = append(pools, goredis.NewPool(rdb))
	}
	return redsyncLock{redsync.New(pools...).NewMutex(config.Resource,
		redsync.WithExpiry(config.Lease),
		redsync.WithTries(math.MaxInt), // the context sets the limit
		redsync.WithRetryDelay(redisadapt.RetryDelay),
		// The default suits the default expiry of 8 s. Of one second it leaves 50 ms, which a busy machine misses.
		redsync.WithTimeoutFactor(redisadapt.Timeout(config.Lease).Seconds()/config.Lease.Seconds()),
	)}
}

func (l redsyncLock) obtain(ctx context.Context, wait bool) (time.Time, error) {
	lock := l.mutex.TryLockContext
	if wait {
		lock = l.mutex.LockContext
	}
	err := lock(ctx)
	// An even number of servers can split, so that all answer and neither side has a majority.
	split := is[*redsync.ErrNodeTaken](err) && !is[*redsync.RedisError](err)
	if errors.Is(err, redsync.ErrFailed) || is[*redsync.ErrTaken](err) || split {
		err = rediskey.ErrBusy
	}
	return l.mutex.Until(), err
}

func (l redsyncLock) extend(ctx context.Context) (time.Time, error) {
	// Every failure comes with an error. ErrTaken says that a majority no longer has the value.
	_, err := l.mutex.ExtendContext(ctx)
	if is[*redsync.ErrTaken](err) {
		err = rediskey.ErrLost
	}
	return l.mutex.Until(), err
}

func (l redsyncLock) release(ctx context.Context) error {
	_, err := l.mutex.UnlockContext(ctx)
	if errors.Is(err, redsync.ErrLockAlreadyExpired) || is[*redsync.ErrTaken](err) || is[*redsync.ErrNodeTaken](err) {
		return nil
	}
	return err
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
