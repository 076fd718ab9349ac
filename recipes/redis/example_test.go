package redis_test

import (
	"context"
	"errors"
	"log"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/recipes/redis"
)

func Example() {
	rdb := goredis.NewClient(&goredis.Options{Addr: "127.0.0.1:6379"})
	defer func() { _ = rdb.Close() }()
	locks, err := redis.New(rdb, 10*time.Second)
	if err != nil {
		log.Print(err)
		return
	}
	defer func() { _ = locks.Close() }()

	mutex := locks.Mutex("locks:report")
	hold, err := mutex.Acquire(context.Background())
	if err != nil {
		log.Print(err)
		return
	}
	// The work is cancelled if the lock is lost.
	err = rdb.Set(hold.Context(), "report", "done", 0).Err()
	log.Print(errors.Join(err, mutex.Release(context.Background())))
}

// With Sentinel, wait for every replica, and pass the token to whatever the lock guards.
func ExampleWithReplicas() {
	locks, err := redis.New(goredis.NewFailoverClient(&goredis.FailoverOptions{
		MasterName:    "main",
		SentinelAddrs: []string{"127.0.0.1:26379", "127.0.0.1:26380", "127.0.0.1:26381"},
	}), 10*time.Second, redis.WithReplicas(2))
	if err != nil {
		log.Print(err)
		return
	}

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	mutex := locks.Mutex("locks:ledger")
	switch hold, err := mutex.TryAcquire(ctx); {
	case errors.Is(err, redis.ErrBusy):
		log.Print("someone else is at it")
	case err != nil:
		log.Print(err)
	default:
		log.Print("writing with token ", hold.Token())
		log.Print(mutex.Release(ctx))
	}
}
