package flawed

import (
	"context"
	"errors"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/redisadapt"
	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

var errNoRenewal = errors.New("the renewal was never started")

// redisNoRenewal breaks validity when a client holds for a lease. The holder says no in time, so no
// two ever hold at once, but it has lost a lock that it was promised.
func redisNoRenewal() recipes.Recipe {
	return onRedis("redis-no-renewal", "promises to renew, but never does", redisadapt.Timeout, func(c *rediskey.Client) {
		c.Steps.Extend = func(context.Context, rediskey.Claim) error { return errNoRenewal }
	})
}
