package main

import (
	"errors"
	"os"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/internal/wait"
)

// These traits change how a lock waits for its turn. All are sound.

// spins tries again with no pause.
func spins(l *redisLock) { l.pause = func(int, time.Duration) error { return l.life.Err() } }

// backsOff doubles its pause after each attempt.
func backsOff(l *redisLock) {
	l.pause = func(attempt int, limit time.Duration) error {
		return wait.For(l.life, min(pollPause<<min(attempt, 6), limit))
	}
}

// pollsSeldom pauses for most of a lease.
func pollsSeldom(l *redisLock) {
	l.pause = func(_ int, limit time.Duration) error { return wait.For(l.life, min(l.config.Lease*3/4, limit)) }
}

// blockingPop waits, for a lease at most, on a list that each release fills.
func blockingPop(l *redisLock) {
	l.free = errorOnly(l.script(ifOwner + `local list = KEYS[1] .. '` + wakeSuffix + `'
		redis.call('del', list)
		redis.call('rpush', list, 'wake')
		redis.call('pexpire', list, ARGV[2])
		return redis.call('del', KEYS[1])`))
	l.pause = func(_ int, limit time.Duration) error { return l.popWakeUp(min(l.config.Lease, limit)) }
}

// wakeSuffix ends the name of the list through which a release wakes a waiter.
const wakeSuffix = ":wake"

func (l *redisLock) popWakeUp(limit time.Duration) error {
	limit = max(limit, 10*time.Millisecond) // Zero would mean for ever.
	return ignoreNil(l.rdb.WithTimeout(limit+l.config.Lease).Do(l.life, "blpop", l.key+wakeSuffix, limit.Seconds()).Err())
}

// subscribes waits, for a lease at most, for the message that each release publishes.
func subscribes(l *redisLock) {
	l.free = errorOnly(l.script(ifOwner + `redis.call('del', KEYS[1]) redis.call('publish', KEYS[1], 'free') return 1`))
	var channel *redis.PubSub
	l.pause = func(_ int, limit time.Duration) error {
		if channel == nil {
			channel = l.rdb.Subscribe(l.life, l.key)
		}
		// The first thing received confirms the subscription, so an attempt follows that too.
		_, err := channel.ReceiveTimeout(l.life, min(l.config.Lease, limit))
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		}
		return err
	}
}
