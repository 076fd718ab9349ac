package flawed

import (
	"context"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/redisadapt"
	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

// redisWrongType breaks release whenever a holder releases. The key is a string, so the server
// answers HDEL with an error, and the key stays until it expires.
func redisWrongType() recipes.Recipe {
	return onRedis("redis-wrong-type", "releases with a command for hashes, which always throws", redisadapt.Timeout, func(c *rediskey.Client) {
		c.Steps.Delete = func(ctx context.Context, claim rediskey.Claim) error {
			return c.Send(ctx, "hdel", claim.Key, claim.Value).Err()
		}
	})
}
