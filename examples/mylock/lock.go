// Package mylock stands for your own lock: a small mutex on Redis.
package mylock

import (
	"context"
	"crypto/rand"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

var unlock = redis.NewScript(`if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("DEL", KEYS[1]) end return 0`)

// Mutex is held for at most its time to live.
type Mutex struct {
	Redis *redis.Client
	Key   string
	TTL   time.Duration

	token string
	until atomic.Pointer[time.Time]
}

// Lock waits up to timeout, and reports whether it got the lock.
func (m *Mutex) Lock(ctx context.Context, timeout time.Duration) (bool, error) {
	for deadline := time.Now().Add(timeout); ; time.Sleep(10 * time.Millisecond) {
		m.token = rand.Text()
		until := time.Now().Add(m.TTL * 9 / 10) // counted from before the request, whose reply may be slow
		won, err := m.Redis.SetNX(ctx, m.Key, m.token, m.TTL).Result()
		if won {
			m.until.Store(&until)
		}
		if won || err != nil || time.Now().After(deadline) {
			return won, err
		}
	}
}

// Held reports whether the lock can still be relied on.
func (m *Mutex) Held() bool {
	until := m.until.Load()
	return until != nil && time.Now().Before(*until)
}

// Unlock frees the lock if this mutex still has it.
func (m *Mutex) Unlock(ctx context.Context) error {
	m.until.Store(nil)
	return unlock.Run(ctx, m.Redis, []string{m.Key}, m.token).Err()
}
