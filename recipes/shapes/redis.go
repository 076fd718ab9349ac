package shapes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/redisadapt"
)

// Hundreds of clients share a process, and each has a request or two under way at most.
const (
	poolSize   = 3
	bufferSize = 2 << 10
)

// go-redis has one logger for the whole process.
var silence = sync.OnceFunc(logging.Disable)

// The scripts for a string key whose value is its owner's token.
const (
	extendIfOwner = `
if redis.call('get', KEYS[1]) ~= ARGV[1] then return 0 end
return redis.call('pexpire', KEYS[1], ARGV[2])`
	deleteIfOwner = `
if redis.call('get', KEYS[1]) ~= ARGV[1] then return 0 end
return redis.call('del', KEYS[1])`
)

// serverClock starts a script that needs the server's time, in milliseconds, as now.
const serverClock = `
local time = redis.call('time')
local now = time[1] * 1000 + math.floor(time[2] / 1000)`

var (
	extendScript = goredis.NewScript(extendIfOwner)
	deleteScript = goredis.NewScript(deleteIfOwner)
)

// dialect is how a shape sets its connections up. The zero value is RESP2 and database 0.
type dialect struct{ resp, database int }

// redisClient is one client's connections and settings.
type redisClient struct {
	*goredis.Client
	config   recipes.Config
	key      string
	ttl      int64 // the lease, in milliseconds
	patience time.Duration
}

// onRedis completes a recipe for a single Redis server.
func onRedis(recipe recipes.Recipe, d dialect, build func(*redisClient) protocol) recipes.Recipe {
	recipe.Store, recipe.Topologies = "redis", []string{redisadapt.Single}
	recipe.Kind, recipe.Lease = cmp.Or(recipe.Kind, recipes.Mutex), time.Second
	recipe.Open = func(ctx context.Context, config recipes.Config) (recipes.Client, error) {
		r, err := connectRedis(ctx, config, d)
		if err != nil {
			return nil, err
		}
		p := build(r)
		p.patience, p.close = r.patience, r.Close
		if p.term == nil {
			p.term = leaseTerm(config.Lease)
		}
		return newLock(p, config.Lease), nil
	}
	return recipe
}

// connectRedis returns once the server has answered a PING.
func connectRedis(ctx context.Context, config recipes.Config, d dialect) (*redisClient, error) {
	if len(config.Servers) != 1 {
		return nil, fmt.Errorf("this lock needs one Redis server, not %d", len(config.Servers))
	}
	silence()
	client := goredis.NewClient(&goredis.Options{
		Addr:            config.Servers[0],
		Protocol:        cmp.Or(d.resp, 2),
		DB:              d.database,
		DisableIdentity: true,

		// A resent take would be refused because of its own first copy, and leave that one behind.
		MaxRetries:    -1,
		DialerRetries: 1,
		// Each request has a context with an earlier deadline than this.
		ReadTimeout:           config.Lease,
		ContextTimeoutEnabled: true,

		PoolSize:         poolSize,
		PipelinePoolSize: -1,
		ReadBufferSize:   bufferSize,
		WriteBufferSize:  bufferSize,
	})
	for {
		err := client.Ping(ctx).Err()
		if err == nil {
			break
		}
		if wait.For(ctx, redisadapt.RetryDelay) != nil {
			return nil, fmt.Errorf("connect to %v: %w", config.Servers, errors.Join(err, client.Close()))
		}
	}
	return &redisClient{
		Client: client, config: config,
		key: config.Resource, ttl: config.Lease.Milliseconds(), patience: config.Lease / 3,
	}, nil
}

// setIfAbsent, extendKey and deleteKey take, renew and free a plain string key.
func (r *redisClient) setIfAbsent(ctx context.Context, c *claim) (bool, error) {
	return found(r.Do(ctx, "set", r.key, c.token, "nx", "px", r.ttl).Err())
}

func (r *redisClient) extendKey(ctx context.Context, c *claim) (bool, error) {
	return extendScript.Run(ctx, r, []string{r.key}, c.token, r.ttl).Bool()
}

func (r *redisClient) deleteKey(ctx context.Context, c *claim) error {
	return deleteScript.Run(ctx, r, []string{r.key}, c.token).Err()
}

// found turns the error that go-redis makes of a nil reply into a no.
func found(err error) (bool, error) {
	if errors.Is(err, goredis.Nil) {
		return false, nil
	}
	return err == nil, err
}
