package main

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

const pollPause = 20 * time.Millisecond

// A trait replaces some steps or settings of a redisLock, before it connects.
type trait func(*redisLock)

// redisLock is what the Redis test locks share. With no trait it is sound: it polls with SET NX PX,
// renews, and releases by compare-and-delete.
type redisLock struct {
	config  recipes.Config
	key     string
	options redis.Options

	take   func(token string) (won bool, err error)
	extend func(token string) (kept bool, err error) // nil for a lock with a fixed term
	free   func(token string) error
	// pause passes the time, up to limit, between an acquire's attempts. They are numbered from zero.
	pause    func(attempt int, limit time.Duration) error
	newToken func() string
	// termStart picks when a grant's term began, given when the acquire was called and its take was sent.
	termStart func(called, sent time.Time) time.Time
	// deadline says until when a term can be relied on.
	deadline func(start time.Time) time.Time
	check    func(keyHold) (bool, error)
	// reenter says whether an acquire may continue this hold. It is nil unless the lock is reentrant.
	reenter func(*keyHold) bool

	rdb  *redis.Client
	life context.Context
	end  context.CancelFunc

	mu   sync.Mutex
	hold keyHold
}

// keyHold is what a client knows of its hold. It is the zero value after a release.
type keyHold struct {
	token string
	until time.Time
	depth int
}

func (h keyHold) valid() bool { return time.Now().Before(h.until) }

const ifOwner = `if redis.call('get', KEYS[1]) ~= ARGV[1] then return 0 end `

func openRedisLock(ctx context.Context, config recipes.Config, traits []trait) (*redisLock, error) {
	l := &redisLock{config: config, key: "lock:" + config.Resource, newToken: rand.Text}
	l.life, l.end = context.WithCancel(context.Background())
	l.options = redis.Options{
		Addr: config.Servers[0], DisableIdentity: true,
		ReadTimeout: config.Lease / 4, DialTimeout: config.Lease / 4, MaxRetries: -1, DialerRetries: 1,
	}
	l.take = func(token string) (bool, error) { return l.rdb.SetNX(l.life, l.key, token, config.Lease).Result() }
	l.extend = l.script(ifOwner + `return redis.call('pexpire', KEYS[1], ARGV[2])`)
	l.free = errorOnly(l.script(ifOwner + `return redis.call('del', KEYS[1])`))
	l.pause = func(_ int, limit time.Duration) error { return wait.For(l.life, min(pollPause, limit)) }
	l.termStart = func(_, sent time.Time) time.Time { return sent }
	l.deadline = func(start time.Time) time.Time { return start.Add(config.Lease * 9 / 10) }
	l.check = func(h keyHold) (bool, error) { return h.valid(), nil }
	for _, apply := range traits {
		apply(l)
	}
	l.rdb = redis.NewClient(&l.options)
	return l, l.rdb.Ping(ctx).Err()
}

// eval gives a script the key, and as its arguments the token, the lease in milliseconds and the permits.
func (l *redisLock) eval(source, token string) *redis.Cmd {
	return l.rdb.Eval(l.life, source, []string{l.key}, token, l.config.Lease.Milliseconds(), l.config.Permits)
}

// script makes a step of a script that returns 1 or 0.
func (l *redisLock) script(source string) func(token string) (bool, error) {
	return func(token string) (bool, error) { return l.eval(source, token).Bool() }
}

func errorOnly(step func(token string) (bool, error)) func(token string) error {
	return func(token string) error {
		_, err := step(token)
		return err
	}
}

// ignoreNil drops the error with which go-redis reports a nil reply.
func ignoreNil(err error) error {
	if errors.Is(err, redis.Nil) {
		return nil
	}
	return err
}

func (l *redisLock) Acquire(_ context.Context, _ recipes.Mode, timeout time.Duration) (recipes.Grant, error) {
	if l.nest() {
		return recipes.Grant{Held: true}, nil
	}
	called := time.Now()
	for attempt := 0; ; attempt++ {
		token, sent := l.newToken(), time.Now()
		won, err := l.take(token)
		if err != nil {
			return recipes.Grant{}, err
		}
		if won {
			l.swap(keyHold{token: token, until: l.deadline(l.termStart(called, sent)), depth: 1})
			go l.renew(token)
			return recipes.Grant{Held: true}, nil
		}
		left := timeout - time.Since(called)
		if left <= 0 {
			return recipes.Grant{}, nil
		}
		if err := l.pause(attempt, left); err != nil {
			return recipes.Grant{}, err
		}
	}
}

// nest counts an acquire as part of the current hold, if the lock allows that.
func (l *redisLock) nest() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.hold.depth == 0 || l.reenter == nil || !l.reenter(&l.hold) {
		return false
	}
	l.hold.depth++
	return true
}

// renew extends the hold with this token until it ends.
func (l *redisLock) renew(token string) {
	for l.extend != nil && wait.For(l.life, l.config.Lease/3) == nil {
		if h := l.current(); h.token != token || !h.valid() {
			return
		}
		sent := time.Now()
		switch kept, err := l.extend(token); {
		case kept:
			l.moveDeadline(token, l.deadline(sent))
		case err == nil:
			l.moveDeadline(token, time.Time{})
		}
	}
}

// moveDeadline never revives a hold that has ended.
func (l *redisLock) moveDeadline(token string, until time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.hold.token == token && l.hold.valid() {
		l.hold.until = until
	}
}

func (l *redisLock) current() keyHold {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.hold
}

func (l *redisLock) swap(next keyHold) (previous keyHold) {
	l.mu.Lock()
	defer l.mu.Unlock()
	previous, l.hold = l.hold, next
	return previous
}

func (l *redisLock) Check(context.Context, recipes.Mode) (bool, error) {
	h := l.current()
	if h.depth == 0 {
		return false, nil
	}
	return l.check(h)
}

func (l *redisLock) Release(context.Context, recipes.Mode) error {
	if l.unnest() {
		return nil
	}
	if h := l.swap(keyHold{}); h.depth > 0 {
		return l.free(h.token)
	}
	return nil
}

// unnest undoes a nested acquire, if there is one.
func (l *redisLock) unnest() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.hold.depth <= 1 {
		return false
	}
	l.hold.depth--
	return true
}

func (l *redisLock) Close() error {
	l.end()
	l.swap(keyHold{})
	return l.rdb.Close()
}
