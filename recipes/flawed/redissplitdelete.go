package flawed

import (
	"context"
	"errors"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/redisadapt"
	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

// redisSplitDelete frees someone else's lock when its DEL arrives late, after the key that its GET
// saw has gone and another client has set its own.
func redisSplitDelete() recipes.Recipe {
	return onRedis("redis-split-delete", "looks whose the key is, and deletes it in a second request", redisadapt.Timeout, func(c *rediskey.Client) {
		c.Steps.Delete = func(ctx context.Context, claim rediskey.Claim) error {
			switch value, err := c.Send(ctx, "get", claim.Key).Text(); {
			case err != nil && !errors.Is(err, goredis.Nil):
				return err
			case value != claim.Value:
				return rediskey.ErrLost
			}
			return c.Send(ctx, "del", claim.Key).Err()
		}
	})
}
