package flawed

import (
	"context"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/redisadapt"
	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

// redisNoDelete breaks release whenever a holder releases. The call returns, and the key keeps
// everyone out until it expires.
func redisNoDelete() recipes.Recipe {
	return onRedis("redis-no-delete", "a release stops the renewals, and leaves the key to expire", redisadapt.Timeout, func(c *rediskey.Client) {
		c.Steps.Delete = func(context.Context, rediskey.Claim) error { return nil }
	})
}
