package rediskey

import (
	"context"
	"math/rand/v2"
	"time"
)

// backoff is the pause before another try. It varies so that waiters do not move in step.
func backoff(ttl time.Duration) time.Duration {
	mean := min(max(ttl/40, time.Millisecond), 50*time.Millisecond)
	return mean/2 + rand.N(mean)
}

// Sleep reports whether the time passed before the context ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
