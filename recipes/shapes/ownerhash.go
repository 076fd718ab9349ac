package shapes

import (
	"context"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/recipes"
)

const unlessHashOwner = `
if redis.call('hget', KEYS[1], 'owner') ~= ARGV[1] then return 0 end`

var (
	hashTake = goredis.NewScript(`
if redis.call('exists', KEYS[1]) == 1 then return 0 end
redis.call('hset', KEYS[1], 'owner', ARGV[1], 'count', 1)
return redis.call('pexpire', KEYS[1], ARGV[2])`)
	hashRenew = goredis.NewScript(unlessHashOwner + `
return redis.call('pexpire', KEYS[1], ARGV[2])`)
	// The count is set and not added to, so a request of unknown outcome cannot put it out of step for good.
	hashSetCount = goredis.NewScript(unlessHashOwner + `
redis.call('hset', KEYS[1], 'count', ARGV[2])
return 1`)
	hashFree = goredis.NewScript(unlessHashOwner + `
return redis.call('del', KEYS[1])`)
)

// ownerHash keeps the owner, and how often it has acquired, in the fields of a hash.
func ownerHash() recipes.Recipe {
	return onRedis(recipes.Recipe{
		Name:     "shape-hash",
		About:    "a reentrant hash with owner and count fields, in database 3, on RESP3",
		Promises: []recipes.Promise{recipes.Reentrant, recipes.Renewing},
	}, dialect{resp: 3, database: 3}, func(r *redisClient) protocol {
		keys := []string{r.key}
		return protocol{
			take: func(ctx context.Context, c *claim) (bool, error) {
				return hashTake.Run(ctx, r, keys, c.token, r.ttl).Bool()
			},
			renew: func(ctx context.Context, c *claim) (bool, error) {
				return hashRenew.Run(ctx, r, keys, c.token, r.ttl).Bool()
			},
			setDepth: func(ctx context.Context, c *claim, depth int) (bool, error) {
				return hashSetCount.Run(ctx, r, keys, c.token, depth).Bool()
			},
			free: func(ctx context.Context, c *claim) error {
				return hashFree.Run(ctx, r, keys, c.token).Err()
			},
		}
	})
}
