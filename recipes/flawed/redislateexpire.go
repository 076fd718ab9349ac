package flawed

import (
	"context"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/redisadapt"
	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

// redisLateExpire leaves a key that never expires when its SETNX lands and nothing follows: the
// client dies, or the request arrives after the client has given up on it.
func redisLateExpire() recipes.Recipe {
	return onRedis("redis-late-expire", "sets the key, and its time to live in a second request", redisadapt.Timeout, func(c *rediskey.Client) {
		c.Steps.Take = func(ctx context.Context, claim rediskey.Claim) (int64, error) {
			switch set, err := c.Send(ctx, "setnx", claim.Key, claim.Value).Bool(); {
			case err != nil:
				return 0, err
			case !set:
				return 0, rediskey.ErrBusy
			}
			return 0, c.Send(ctx, "pexpire", claim.Key, c.TTL.Milliseconds()).Err()
		}
	})
}
