package shapes

import (
	"context"
	"errors"
	"os"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/recipes"
)

const unlessHashField = `
if redis.call('hexists', KEYS[1], ARGV[1]) == 0 then return 0 end`

var (
	// The reply is nil for a grant, and otherwise the milliseconds that the holder has left.
	takeOrTimeLeft = goredis.NewScript(`
local left = redis.call('pttl', KEYS[1])
if left ~= -2 then return left end
redis.call('hincrby', KEYS[1], ARGV[1], 1)
redis.call('pexpire', KEYS[1], ARGV[2])
return nil`)
	renewField = goredis.NewScript(unlessHashField + `
return redis.call('pexpire', KEYS[1], ARGV[2])`)
	freeAndPublish = goredis.NewScript(unlessHashField + `
redis.call('del', KEYS[1])
redis.call('publish', KEYS[2], 0)
return 1`)
)

// pubSub works in Redisson's way. The lock is a hash whose one field is named for the holder. A
// waiter sleeps until a release is published, or until the holder's time would run out.
func pubSub() recipes.Recipe {
	return onRedis(recipes.Recipe{
		Name:     "shape-pubsub",
		About:    "a script that returns nil for a grant; waiters subscribe, and a release publishes",
		Promises: []recipes.Promise{recipes.Renewing},
	}, dialect{}, func(r *redisClient) protocol {
		s := &subscriber{redis: r, channel: "released:{" + r.key + "}"}
		return protocol{
			take: func(ctx context.Context, c *claim) (bool, error) {
				left, err := takeOrTimeLeft.Run(ctx, r, []string{r.key}, c.token, r.ttl).Int64()
				if errors.Is(err, goredis.Nil) {
					return true, nil
				}
				s.holderHasLeft = time.Duration(left) * time.Millisecond
				return false, err
			},
			renew: func(ctx context.Context, c *claim) (bool, error) {
				return renewField.Run(ctx, r, []string{r.key}, c.token, r.ttl).Bool()
			},
			free: func(ctx context.Context, c *claim) error {
				return freeAndPublish.Run(ctx, r, []string{r.key, s.channel}, c.token).Err()
			},
			wait:        s.wait,
			stopWaiting: s.unsubscribe,
		}
	})
}

// subscriber listens for releases, for the length of one acquire.
type subscriber struct {
	redis         *redisClient
	channel       string
	holderHasLeft time.Duration // as of the last refusal
	subscription  *goredis.PubSub
}

// wait returns at the next message. The first is the confirmation of the subscription, so the waiter
// tries once more after that, and does not miss a release that came before it.
func (s *subscriber) wait(ctx context.Context, limit time.Duration) error {
	limit = min(limit, max(s.holderHasLeft, s.redis.config.Lease/25))
	ctx, cancel := context.WithTimeout(ctx, limit+s.redis.patience)
	defer cancel()
	if s.subscription == nil {
		s.subscription = s.redis.Subscribe(ctx, s.channel)
	}
	subscription := s.subscription
	stop := context.AfterFunc(ctx, func() { _ = subscription.Close() })
	defer stop()

	_, err := subscription.ReceiveTimeout(ctx, limit)
	if err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		return nil
	}
	s.unsubscribe()
	return err
}

func (s *subscriber) unsubscribe() {
	if s.subscription != nil {
		_ = s.subscription.Close() // It may be closed already.
		s.subscription = nil
	}
}
