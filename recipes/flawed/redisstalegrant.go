package flawed

import (
	"context"
	"time"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/redisadapt"
	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

// redisStaleGrant breaks validity when it is granted after a long wait. It counts its lease from
// the start of the wait, so the hold that it returns has already ended.
func redisStaleGrant() recipes.Recipe {
	return redisMutex("redis-stale-grant", "counts its lease from when it began to wait", redisadapt.Timeout,
		func(c *rediskey.Client, key string) redisLocker { return staleGrantLock{c.Mutex(key), c.TTL} })
}

type staleGrantLock struct {
	redisLocker
	ttl time.Duration
}

func (l staleGrantLock) Acquire(ctx context.Context) (*rediskey.Hold, error) {
	deadline := rediskey.Deadline(time.Now(), l.ttl)
	hold, err := l.redisLocker.Acquire(ctx)
	if err == nil && time.Now().After(deadline) {
		hold.Release() // This ends the hold, and leaves its key.
	}
	return hold, err
}
