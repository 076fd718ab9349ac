package redis_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/internal/store"
	redisstore "github.com/lockpick/lockpick/internal/store/redis"
	"github.com/lockpick/lockpick/internal/store/storetest"
	"github.com/lockpick/lockpick/recipes/redis"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// user has a go-redis client with the default settings, on proxies of its own.
type user struct {
	*redis.Mutex
	t      *testing.T
	line   *store.Line
	rdb    *goredis.Client
	client *redis.Client
}

func newKey(t *testing.T) string { return storetest.Cluster(t, redisstore.Store).Resource() }

func newUser(t *testing.T, key string, ttl time.Duration, options ...redis.Option) user {
	line := storetest.Line(t, storetest.Cluster(t, redisstore.Store), key)
	rdb := goredis.NewClient(&goredis.Options{Addr: line.Addrs[0]})
	client, err := redis.New(rdb, ttl, options...)
	wantErr(t, err, nil)
	t.Cleanup(func() { _ = errors.Join(client.Close(), rdb.Close()) })
	return user{client.Mutex(key), t, line, rdb, client}
}

func wantErr(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("error %v, want %v", got, want)
	}
}

func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

// hold waits for less than a minute, so a key with that time to live must be deleted for it to succeed.
func (u user) hold() *redis.Hold {
	u.t.Helper()
	hold, err := u.Acquire(within(u.t, 30*time.Second))
	wantErr(u.t, err, nil)
	return hold
}

func (u user) try(want error) {
	u.t.Helper()
	_, err := u.TryAcquire(u.t.Context())
	wantErr(u.t, err, want)
}

func (u user) release(want error) {
	u.t.Helper()
	wantErr(u.t, u.Release(u.t.Context()), want)
}

func wantEnded(t *testing.T, hold *redis.Hold, cause error) {
	t.Helper()
	<-hold.Lost()
	if hold.Valid() {
		t.Error("the hold is valid after its end")
	}
	wantErr(t, context.Cause(hold.Context()), cause)
}

func TestOneHolderAtATime(t *testing.T) {
	key := newKey(t)
	a, b := newUser(t, key, time.Minute), newUser(t, key, time.Minute)
	hold := a.hold()
	a.try(redis.ErrBusy)
	b.release(redis.ErrNotHeld)
	b.try(redis.ErrBusy)
	_, err := b.Acquire(within(t, 20*time.Millisecond))
	wantErr(t, err, context.DeadlineExceeded)
	a.release(nil)
	wantEnded(t, hold, redis.ErrReleased)
	a.release(redis.ErrNotHeld)
	b.hold()
}

func TestTokensRiseUnderContentionAndAfterTheirKeyIsLost(t *testing.T) {
	key := newKey(t)
	var latest atomic.Int64
	var inside atomic.Bool
	turn := func(u user) {
		hold, err := u.Acquire(t.Context())
		if err != nil {
			t.Error(err)
			return
		}
		if inside.Swap(true) || latest.Swap(hold.Token()) >= hold.Token() {
			t.Errorf("token %d is shared or does not rise", hold.Token())
		}
		u.rdb.Del(t.Context(), key+":fence")
		inside.Store(false)
		if err := u.Release(t.Context()); err != nil {
			t.Error(err)
		}
	}
	var all sync.WaitGroup
	for range 3 {
		shared := newUser(t, key, time.Minute, redis.WithReplicas(0))
		for range 5 {
			all.Go(func() { turn(shared) })
		}
	}
	all.Wait()

	const aheadOfTheClock = 1 << 52
	u := newUser(t, key, time.Minute, redis.WithReplicas(0))
	u.rdb.Set(t.Context(), key+":fence", aheadOfTheClock, 0)
	if token := u.hold().Token(); token != aheadOfTheClock+1 {
		t.Errorf("token %d after %d", token, aheadOfTheClock)
	}
}

func TestCloseEndsHoldsAndFreesTheirKeys(t *testing.T) {
	key := newKey(t)
	a := newUser(t, key, time.Minute)
	hold := a.hold()
	wantErr(t, a.client.Close(), nil)
	wantEnded(t, hold, redis.ErrClosed)
	a.release(redis.ErrClosed)
	a.try(redis.ErrClosed)
	newUser(t, key, time.Minute).hold()
}

func TestBadSettingsAreRefused(t *testing.T) {
	u := newUser(t, newKey(t), time.Minute)
	if _, err := redis.New(u.rdb, time.Millisecond); err == nil {
		t.Error("a millisecond to live was accepted")
	}
	if _, err := redis.New(u.rdb, time.Minute, redis.WithReplicas(-1)); err == nil {
		t.Error("fewer than no replicas were accepted")
	}
}

func TestALastingRefusalIsNotRetried(t *testing.T) {
	key := newKey(t)
	u := newUser(t, key, time.Minute, redis.WithReplicas(0))
	u.rdb.LPush(t.Context(), key+":fence", "not a token")
	if _, err := u.Acquire(t.Context()); !goredis.HasErrorPrefix(err, "WRONGTYPE") {
		t.Errorf("acquire: %v", err)
	}
	newUser(t, key, time.Minute).try(nil)
}
