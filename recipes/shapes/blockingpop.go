package shapes

import (
	"context"
	"fmt"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/recipes"
)

// shortestBlock keeps a timeout from being rounded to zero, which BLPOP takes to mean for ever.
const shortestBlock = 5 * time.Millisecond

// The signal list has one element at most, and expires if no one is waiting.
var freeAndSignal = goredis.NewScript(`
if redis.call('get', KEYS[1]) ~= ARGV[1] then return 0 end
redis.call('del', KEYS[1], KEYS[2])
redis.call('lpush', KEYS[2], 1)
return redis.call('pexpire', KEYS[2], ARGV[2])`)

// blockingPop wakes one waiter at each release. An expiry sends no signal, and a signal can be lost
// with the waiter that popped it, so no one blocks for more than half a lease.
func blockingPop() recipes.Recipe {
	return onRedis(recipes.Recipe{
		Name:     "shape-blpop",
		About:    "waiters block on BLPOP of a signal list, which a release pushes to",
		Promises: []recipes.Promise{recipes.Renewing},
	}, dialect{}, func(r *redisClient) protocol {
		signal := r.key + ":signal"
		return protocol{
			take:  r.setIfAbsent,
			renew: r.extendKey,
			free: func(ctx context.Context, c *claim) error {
				return freeAndSignal.Run(ctx, r, []string{r.key, signal}, c.token, r.ttl).Err()
			},
			wait: func(ctx context.Context, limit time.Duration) error {
				block := max(min(limit, r.config.Lease/2), shortestBlock)
				ctx, cancel := context.WithTimeout(ctx, block+r.patience)
				defer cancel()
				// go-redis's own BLPop rounds the timeout to whole seconds.
				_, err := found(r.Do(ctx, "blpop", signal, fmt.Sprintf("%.3f", block.Seconds())).Err())
				return err
			},
		}
	})
}
