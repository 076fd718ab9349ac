// Package redis provides a lock on one Redis primary that stays safe under lost replies, late
// requests and partitions.
//
// Every grant is a [Hold], which is renewed in the background and ends before its key can expire.
// Redis replicates asynchronously, so a failover can forget a grant unless [WithReplicas] is set,
// and a primary that restarts without its data forgets them all.
package redis

import (
	"fmt"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

// MinTTL is the shortest time to live that [New] accepts. Redis counts in whole milliseconds, which
// would use up the safety margin of a shorter one.
const MinTTL = 20 * time.Millisecond

// Client makes locks on one primary. It is safe for concurrent use, and any number of locks can
// share it.
type Client struct {
	keys *rediskey.Client
}

// New returns a client whose keys live for ttl after each renewal. It sends nothing yet.
//
// The go-redis client comes from NewClient, or from NewFailoverClient for Sentinel, and may be shared
// with other work. Its settings are not changed, but the locks' own requests are never resent by it,
// and wait no longer than a quarter of ttl for a reply, so that a renewal has time for another try.
func New(rdb *goredis.Client, ttl time.Duration, options ...Option) (*Client, error) {
	if ttl < MinTTL {
		return nil, fmt.Errorf("redis: the time to live is %v, but must be at least %v", ttl, MinTTL)
	}
	if timeout := rdb.Options().ReadTimeout; timeout <= 0 || timeout > ttl/4 {
		rdb = rdb.WithTimeout(ttl / 4)
	}
	keys := rediskey.New(rdb, ttl)
	for _, option := range options {
		if err := option.apply(keys); err != nil {
			return nil, err
		}
	}
	return &Client{keys}, nil
}

// Close ends every hold and every wait. It gives the server half a second to delete their keys, which
// otherwise expire. The go-redis client stays open: close that afterwards.
func (c *Client) Close() error { return c.keys.Close() }

// Option is a setting for [New].
type Option struct {
	apply func(*rediskey.Client) error
}

// WithReplicas counts a grant or a renewal only once n replicas have acknowledged it, and gives each
// grant a fencing token. To survive a failover, n must be all the replicas that can be promoted; while
// one of them is away, nothing is granted and holds run out. Zero gives tokens alone.
//
// The latest token stays in a second key, which is the lock's with ":fence" added.
func WithReplicas(n int) Option {
	return Option{func(keys *rediskey.Client) error {
		if n < 0 {
			return fmt.Errorf("redis: cannot wait for %d replicas", n)
		}
		keys.Replicate(n)
		return nil
	}}
}
