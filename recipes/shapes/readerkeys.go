package shapes

import (
	"context"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/recipes"
)

const readWriteKeys = `
local own, writer, readers, intent = KEYS[1], KEYS[2], KEYS[3], KEYS[4]`

var (
	takeRead = goredis.NewScript(readWriteKeys + `
if redis.call('exists', writer, intent) > 0 then return 0 end
redis.call('set', own, ARGV[1], 'px', ARGV[2])
return redis.call('sadd', readers, own)`)
	takeWrite = goredis.NewScript(readWriteKeys + `
for _, reader in ipairs(redis.call('smembers', readers)) do
	if redis.call('exists', reader) == 1 then
		redis.call('set', intent, 'waiting', 'px', ARGV[3])
		return 0
	end
	redis.call('srem', readers, reader)
end
if not redis.call('set', writer, ARGV[1], 'nx', 'px', ARGV[2]) then return 0 end
redis.call('del', intent)
return 1`)
	freeReadOrWrite = goredis.NewScript(readWriteKeys + `
redis.call('srem', readers, own)` + deleteIfOwner)
)

// readerKeys is a read-write lock on Redis. The writer and each reader have a key with a time to live, and a
// set lists the readers' keys. A writer that waits for readers keeps new ones out with a short-lived key.
func readerKeys() recipes.Recipe {
	return onRedis(recipes.Recipe{
		Name:     "shape-reader-keys",
		About:    "a read-write lock with a key for each reader",
		Kind:     recipes.ReadWrite,
		Promises: []recipes.Promise{recipes.Renewing},
	}, dialect{database: 1}, func(r *redisClient) protocol {
		prefix := "{" + r.key + "}:"
		intentTTL := r.ttl / 5
		keys := func(c *claim) []string {
			own := prefix + "writer"
			if c.mode == recipes.Read {
				own = prefix + "reader:" + c.token
			}
			return []string{own, prefix + "writer", prefix + "readers", prefix + "intent"}
		}
		return protocol{
			take: func(ctx context.Context, c *claim) (bool, error) {
				if c.mode == recipes.Read {
					return takeRead.Run(ctx, r, keys(c), c.token, r.ttl).Bool()
				}
				return takeWrite.Run(ctx, r, keys(c), c.token, r.ttl, intentTTL).Bool()
			},
			renew: func(ctx context.Context, c *claim) (bool, error) {
				return extendScript.Run(ctx, r, keys(c)[:1], c.token, r.ttl).Bool()
			},
			free: func(ctx context.Context, c *claim) error {
				return freeReadOrWrite.Run(ctx, r, keys(c), c.token).Err()
			},
		}
	})
}
