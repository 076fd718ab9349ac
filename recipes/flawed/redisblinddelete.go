package flawed

import (
	"context"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/redisadapt"
	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

// redisBlindDelete frees someone else's lock when it releases a hold that it has lost, repeats a
// delete whose reply was lost, or cleans up after an attempt that had in fact been refused.
func redisBlindDelete() recipes.Recipe {
	return onRedis("redis-blind-delete", "deletes the key without looking whose it is", redisadapt.Timeout, func(c *rediskey.Client) {
		c.Steps.Delete = func(ctx context.Context, claim rediskey.Claim) error {
			return c.Send(ctx, "del", claim.Key).Err()
		}
	})
}
