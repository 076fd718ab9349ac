package rediskey

import (
	"math/rand/v2"
	"time"
)

// backoff is the pause before another try. It varies so that waiters do not move in step.
func backoff(ttl time.Duration) time.Duration {
	mean := min(max(ttl/40, time.Millisecond), 50*time.Millisecond)
	return mean/2 + rand.N(mean)
}
