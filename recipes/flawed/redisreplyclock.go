package flawed

import (
	"time"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

// redisReplyClock breaks exclusion when the reply that grants the lock arrives after the key has
// expired and someone else has taken it.
func redisReplyClock() recipes.Recipe {
	// A short timeout would hide most of the mistake. The sound mutex is safe with any.
	patient := func(lease time.Duration) time.Duration { return 10 * lease }
	return onRedis("redis-reply-clock", "counts its lease from when the reply arrived", patient, func(c *rediskey.Client) {
		c.Steps.Deadline = func(time.Time) time.Time { return rediskey.Deadline(time.Now(), c.TTL) }
	})
}
