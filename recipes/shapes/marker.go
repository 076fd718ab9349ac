package shapes

import (
	"context"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/recipes"
)

// The reply is the fencing token, or zero for a refusal.
var takeAndMark = goredis.NewScript(`
if not redis.call('set', KEYS[1], ARGV[1], 'nx', 'px', ARGV[2]) then return 0 end
redis.call('set', KEYS[2], ARGV[1])
return redis.call('incr', KEYS[3])`)

// marker leaves two keys behind for good: the last holder's token, and a counter. Neither keeps anyone out.
func marker() recipes.Recipe {
	return onRedis(recipes.Recipe{
		Name:     "shape-marker",
		About:    "checks with a GET, and keeps a permanent marker key and a fencing counter",
		Promises: []recipes.Promise{recipes.Fenced, recipes.Renewing},
	}, dialect{}, func(r *redisClient) protocol {
		keys := []string{r.key, r.key + ":last-holder", r.key + ":fence"}
		return protocol{
			take: func(ctx context.Context, c *claim) (granted bool, err error) {
				c.fence, err = takeAndMark.Run(ctx, r, keys, c.token, r.ttl).Int64()
				return c.fence > 0, err
			},
			verify: func(ctx context.Context, c *claim) (bool, error) {
				owner, err := r.Get(ctx, r.key).Result()
				exists, err := found(err)
				return exists && owner == c.token, err
			},
			renew: r.extendKey,
			free:  r.deleteKey,
		}
	})
}
