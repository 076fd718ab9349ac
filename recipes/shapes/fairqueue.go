package shapes

import (
	"context"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/recipes"
)

const queueKeys = `
local holder, queue, deadlines = KEYS[1], KEYS[2], KEYS[3]
local function leave(waiter)
	redis.call('lrem', queue, 1, waiter)
	redis.call('zrem', deadlines, waiter)
end`

var (
	takeInTurn = goredis.NewScript(queueKeys + serverClock + `
for _, silent in ipairs(redis.call('zrangebyscore', deadlines, '-inf', now)) do leave(silent) end
if not redis.call('zscore', deadlines, ARGV[1]) then redis.call('rpush', queue, ARGV[1]) end
redis.call('zadd', deadlines, now + ARGV[2], ARGV[1])
if redis.call('lindex', queue, 0) ~= ARGV[1] then return 0 end
if not redis.call('set', holder, ARGV[1], 'nx', 'px', ARGV[2]) then return 0 end
leave(ARGV[1])
return 1`)
	leaveQueue = goredis.NewScript(queueKeys + `
leave(ARGV[1])
if redis.call('get', holder) == ARGV[1] then redis.call('del', holder) end
return 1`)
)

// fairQueue grants only to the head of a list. Each poll keeps a waiter's place for another lease,
// so the places of any number of dead waiters lapse within one lease.
func fairQueue() recipes.Recipe {
	return onRedis(recipes.Recipe{
		Name:     "shape-fair-queue",
		About:    "a list of waiters on Redis, of which only the first may take the key",
		Promises: []recipes.Promise{recipes.Fair, recipes.Renewing},
	}, dialect{}, func(r *redisClient) protocol {
		keys := []string{r.key, r.key + ":queue", r.key + ":deadlines"}
		return protocol{
			queues: true,
			take: func(ctx context.Context, c *claim) (bool, error) {
				return takeInTurn.Run(ctx, r, keys, c.token, r.ttl).Bool()
			},
			renew: r.extendKey,
			free:  func(ctx context.Context, c *claim) error { return leaveQueue.Run(ctx, r, keys, c.token).Err() },
		}
	})
}
