package flawed

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/redisadapt"
	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

// redisDeadWatchdog breaks exclusion when one renewal goes unanswered. It sends no more for that
// hold and tells no one, so the key expires under a holder that still relies on it.
func redisDeadWatchdog() recipes.Recipe {
	return onRedis("redis-dead-watchdog", "stops renewing after one error, in silence", redisadapt.Timeout, func(c *rediskey.Client) {
		var dropped atomic.Value
		extend := c.Steps.Extend
		c.Steps.Extend = func(ctx context.Context, claim rediskey.Claim) error {
			if dropped.Load() == claim {
				return nil
			}
			switch err := extend(ctx, claim); {
			case errors.Is(err, rediskey.ErrLost):
				return err
			case err != nil:
				dropped.Store(claim)
			}
			return nil
		}
	})
}
