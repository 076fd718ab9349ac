package main

import (
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

// These traits change what a lock keeps in Redis, and with which commands.

// otherDatabase keeps the key outside database 0.
func otherDatabase(l *redisLock) { l.options.DB = 3 }

// hashLayout keeps the owner in one field of a hash, and a count in another.
func hashLayout(l *redisLock) {
	const ifOwnerField = `if redis.call('hget', KEYS[1], 'owner') ~= ARGV[1] then return 0 end `
	l.take = l.script(`if redis.call('hsetnx', KEYS[1], 'owner', ARGV[1]) == 0 then return 0 end
		redis.call('hset', KEYS[1], 'count', 1)
		return redis.call('pexpire', KEYS[1], ARGV[2])`)
	l.extend = l.script(ifOwnerField + `return redis.call('pexpire', KEYS[1], ARGV[2])`)
	l.free = errorOnly(l.script(ifOwnerField + `return redis.call('del', KEYS[1])`))
}

// sortedSetLayout is a semaphore whose members are scored by when they lapse. No key has a time to live.
func sortedSetLayout(l *redisLock) {
	const sweep = `local clock = redis.call('time')
		local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
		redis.call('zremrangebyscore', KEYS[1], 0, now) `
	const add = ` redis.call('zadd', KEYS[1], now + ARGV[2], ARGV[1]) return 1`
	l.take = l.script(sweep + `if redis.call('zcard', KEYS[1]) >= tonumber(ARGV[3]) then return 0 end` + add)
	l.extend = l.script(sweep + `if not redis.call('zscore', KEYS[1], ARGV[1]) then return 0 end` + add)
	l.free = func(token string) error { return l.rdb.ZRem(l.life, l.key, token).Err() }
}

// markerSuffix ends the name of the permanent key that says that a permit list has been filled.
const markerSuffix = ":filled"

// permitList is a semaphore whose permits are the items of a list. Nothing expires, so a permit
// whose pop goes unanswered is lost for good.
func permitList(l *redisLock) {
	fixedTerm(l)
	holdsUntilReleased(l)
	l.free = func(string) error { return l.rdb.RPush(l.life, l.key, "permit").Err() }
	l.take = func(token string) (bool, error) {
		marker, err := l.rdb.Do(l.life, "getset", l.key+markerSuffix, "the-list-is-filled").Text()
		if ignoreNil(err) != nil {
			return false, err
		}
		for i := 0; marker == "" && i < l.config.Permits; i++ {
			if err := l.free(token); err != nil {
				return false, err
			}
		}
		err = l.rdb.LPop(l.life, l.key).Err()
		return err == nil, ignoreNil(err)
	}
}

// housekeeping sets and deletes a short-lived key before each attempt.
func housekeeping(l *redisLock) {
	take, key := l.take, l.key+":housekeeping"
	l.take = func(token string) (bool, error) {
		if l.rdb.SetNX(l.life, key, token, 100*time.Millisecond).Val() {
			l.rdb.Del(l.life, key)
		}
		return take(token)
	}
}

// transactions takes and frees the key with WATCH, MULTI and EXEC.
func transactions(l *redisLock) {
	// writeIf writes if the key has the value. The empty value stands for no key.
	writeIf := func(value string, write func(redis.Pipeliner) error) (written bool, err error) {
		err = l.rdb.Watch(l.life, func(tx *redis.Tx) error {
			found, err := tx.Get(l.life, l.key).Result()
			if ignoreNil(err) != nil || found != value {
				return ignoreNil(err)
			}
			_, err = tx.TxPipelined(l.life, write)
			written = err == nil
			return err
		}, l.key)
		if errors.Is(err, redis.TxFailedErr) {
			return false, nil
		}
		return written, err
	}
	l.take = func(token string) (bool, error) {
		return writeIf("", func(p redis.Pipeliner) error { return p.Set(l.life, l.key, token, l.config.Lease).Err() })
	}
	l.free = func(token string) error {
		_, err := writeIf(token, func(p redis.Pipeliner) error { return p.Del(l.life, l.key).Err() })
		return err
	}
}

// nilForGrant takes the key with a script that returns nil for a grant, and else the time left.
func nilForGrant(l *redisLock) {
	l.take = func(token string) (bool, error) {
		err := l.eval(`if redis.call('set', KEYS[1], ARGV[1], 'nx', 'px', ARGV[2]) then return nil end
			return redis.call('pttl', KEYS[1])`, token).Err()
		return errors.Is(err, redis.Nil), ignoreNil(err)
	}
}
