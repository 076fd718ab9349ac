package flawed

import (
	"context"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/redisadapt"
	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

// redisBlindRenew never notices that its key was deleted, and prolongs that of the next holder.
func redisBlindRenew() recipes.Recipe {
	return onRedis("redis-blind-renew", "renews the key without looking whose it is", redisadapt.Timeout, func(c *rediskey.Client) {
		c.Steps.Extend = func(ctx context.Context, claim rediskey.Claim) error {
			return c.Send(ctx, "pexpire", claim.Key, c.TTL.Milliseconds()).Err()
		}
	})
}
