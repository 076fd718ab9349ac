package mylock

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick"
)

// Recipe presents the mutex to lockpick.
var Recipe = lockpick.Recipe{
	Name: "mylock", Store: "redis", Lease: time.Second,
	Open: func(ctx context.Context, c lockpick.Config) (lockpick.Client, error) {
		client := redis.NewClient(&redis.Options{Addr: c.Servers[0]})
		return adapter{&Mutex{Redis: client, Key: c.Resource, TTL: c.Lease}}, client.Ping(ctx).Err()
	},
}

type adapter struct{ *Mutex }

func (a adapter) Acquire(ctx context.Context, _ lockpick.Mode, timeout time.Duration) (lockpick.Grant, error) {
	held, err := a.Lock(ctx, timeout)
	return lockpick.Grant{Held: held}, err
}

func (a adapter) Check(context.Context, lockpick.Mode) (bool, error) { return a.Held(), nil }
func (a adapter) Release(ctx context.Context, _ lockpick.Mode) error { return a.Unlock(ctx) }
func (a adapter) Close() error                                       { return a.Redis.Close() }
