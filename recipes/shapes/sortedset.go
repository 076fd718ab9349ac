package shapes

import (
	"context"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
)

const dropLapsedPermits = serverClock + `
redis.call('zremrangebyscore', KEYS[1], '-inf', now)`

var (
	takePermit = goredis.NewScript(dropLapsedPermits + `
if redis.call('zcard', KEYS[1]) >= tonumber(ARGV[3]) then return 0 end
return redis.call('zadd', KEYS[1], now + ARGV[2], ARGV[1])`)
	renewPermit = goredis.NewScript(dropLapsedPermits + `
if not redis.call('zscore', KEYS[1], ARGV[1]) then return 0 end
redis.call('zadd', KEYS[1], now + ARGV[2], ARGV[1])
return 1`)
)

// sortedSet scores each holder by when its permit lapses, on the server's clock. Redis expires
// nothing here: a lapsed member stays until the next script removes it.
func sortedSet() recipes.Recipe {
	return onRedis(recipes.Recipe{
		Name:     "shape-zset-semaphore",
		About:    "a semaphore in a sorted set that is scored by expiry, with no time to live on the key",
		Kind:     recipes.Semaphore,
		Promises: []recipes.Promise{recipes.Renewing},
	}, dialect{}, func(r *redisClient) protocol {
		keys := []string{r.key}
		return protocol{
			take: func(ctx context.Context, c *claim) (bool, error) {
				return takePermit.Run(ctx, r, keys, c.token, r.ttl, adapt.Permits(r.config)).Bool()
			},
			renew: func(ctx context.Context, c *claim) (bool, error) {
				return renewPermit.Run(ctx, r, keys, c.token, r.ttl).Bool()
			},
			free: func(ctx context.Context, c *claim) error { return r.ZRem(ctx, r.key, c.token).Err() },
		}
	})
}
