package main

import (
	"crypto/rand"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

// These traits each give a lock, or its adapter, one mistake.

// overwrites sets the key without NX, so every acquire succeeds at once.
func overwrites(l *redisLock) {
	l.take = func(token string) (bool, error) {
		err := l.rdb.Set(l.life, l.key, token, l.config.Lease).Err()
		return err == nil, err
	}
}

// getThenSet looks whether the key is free, and sets it in a second request.
func getThenSet(l *redisLock) {
	overwrites(l)
	set := l.take
	l.take = func(token string) (bool, error) {
		if err := l.rdb.Get(l.life, l.key).Err(); !errors.Is(err, redis.Nil) {
			return false, err
		}
		return set(token)
	}
}

// releaseTypo misspells a command in its release script, so every release by the owner throws.
func releaseTypo(l *redisLock) {
	l.free = errorOnly(l.script(ifOwner + `return redis.call('delete', KEYS[1])`))
}

// termFromWait counts the time that it has waited against its term, which is four fifths of the lease.
func termFromWait(l *redisLock) {
	l.termStart = func(called, _ time.Time) time.Time { return called }
	l.deadline = func(start time.Time) time.Time { return start.Add(l.config.Lease * 4 / 5) }
}

// termFromReply counts its term from when the reply arrived, and waits many leases for one.
func termFromReply(l *redisLock) {
	l.options.ReadTimeout = 10 * l.config.Lease
	l.termStart = func(_, _ time.Time) time.Time { return time.Now() }
}

// trustsCount lets a nested acquire start a new term without asking whether the key is still its own.
func trustsCount(l *redisLock) {
	l.reenter = func(h *keyHold) bool {
		h.until = l.deadline(time.Now())
		return true
	}
}

// oneToken uses the same value for every hold, so a late release can delete a later hold's key.
func oneToken(l *redisLock) {
	token := rand.Text()
	l.newToken = func() string { return token }
}

// dropsWakeUp deletes its wake-up list straight after filling it. A waiter that is not yet blocked
// on the list sleeps through the release.
func dropsWakeUp(l *redisLock) {
	free, list := l.free, l.key+wakeSuffix
	l.free = func(token string) error {
		return errors.Join(free(token), l.rdb.RPush(l.life, list, "wake").Err(), l.rdb.Del(l.life, list).Err())
	}
	l.pause = func(_ int, limit time.Duration) error { return l.popWakeUp(limit) }
}

// leaksConnection opens a connection for each hold, and closes none until the lock is closed.
func leaksConnection(l *redisLock) {
	take := l.take
	l.take = func(token string) (bool, error) {
		won, err := take(token)
		if won {
			_, err = l.dialRESP3("ping")
		}
		return won, err
	}
}

// panicsOnLoss panics on the goroutine that renews, and so ends the process, when it finds its key gone.
func panicsOnLoss(l *redisLock) {
	extend := l.extend
	l.extend = func(token string) (bool, error) {
		kept, err := extend(token)
		if err == nil && !kept {
			panic("the key is gone")
		}
		return kept, err
	}
}

// releaseHangs frees the key, and then never returns.
func releaseHangs(l *redisLock) {
	free := l.free
	l.free = func(token string) error {
		_ = free(token)
		select {}
	}
}

// ignoresResource uses a key of its own choosing.
func ignoresResource(l *redisLock) { l.key = "lock:jobs" }

var errBrokenAdapter = errors.New("the lock has no attribute 'owned'")

// checkThrows fails every check of a holder.
func checkThrows(l *redisLock) {
	l.check = func(keyHold) (bool, error) { return false, errBrokenAdapter }
}
