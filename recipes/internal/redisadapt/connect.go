package redisadapt

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

// Hundreds of clients share a process, and each has a request or two under way at most.
const (
	poolSize   = 4
	bufferSize = 2 << 10
)

// RetryDelay is the pause before another try, where a library leaves that to its user.
const RetryDelay = 20 * time.Millisecond

// go-redis has one logger for the whole process.
var silence = sync.OnceFunc(logging.Disable)

// Timeout is how long a request waits for its reply: briefly enough for a renewal to be tried twice,
// and for a failover to be noticed soon however long the lease.
func Timeout(lease time.Duration) time.Duration { return min(lease/4, time.Second) }

// Primaries has a go-redis client for each independent primary. Only Redlock has more than one.
type Primaries []*goredis.Client

// Close closes them all.
func (p Primaries) Close() (err error) {
	for _, rdb := range p {
		err = errors.Join(err, rdb.Close())
	}
	return err
}

// connect returns once most of the primaries have answered a PING.
func connect(ctx context.Context, config recipes.Config, timeout time.Duration) (Primaries, error) {
	if len(config.Servers) == 0 {
		return nil, errors.New("no Redis servers were given")
	}
	silence()
	primaries := newPrimaries(config, timeout)
	for {
		err := primaries.ping(ctx)
		if err == nil {
			return primaries, nil
		}
		if wait.For(ctx, RetryDelay) != nil {
			return nil, fmt.Errorf("connect to %v: %w", config.Servers, errors.Join(ctx.Err(), err, primaries.Close()))
		}
	}
}

func newPrimaries(config recipes.Config, timeout time.Duration) (primaries Primaries) {
	options := goredis.UniversalOptions{
		Addrs:      config.Servers,
		MasterName: config.Primary,
		// RESP2 and no identity leave HELLO as the only command that sets a connection up.
		Protocol:        2,
		DisableIdentity: true,

		ReadTimeout:           timeout,
		ContextTimeoutEnabled: true,
		// go-redis resends by default, so the libraries under test must face it.
		MaxRetries:      1,
		MaxRetryBackoff: RetryDelay,
		// A dial includes asking the Sentinels, and moves on from a silent one only after four timeouts.
		DialTimeout:   8 * timeout,
		DialerRetries: 1,

		PoolSize:        poolSize,
		ReadBufferSize:  bufferSize,
		WriteBufferSize: bufferSize,
	}
	if config.Topology == Sentinel {
		failover := options.Failover()
		failover.PipelinePoolSize = -1
		return Primaries{goredis.NewFailoverClient(failover)}
	}
	for _, server := range config.Servers {
		simple := options.Simple()
		simple.Addr, simple.PipelinePoolSize = server, -1
		primaries = append(primaries, goredis.NewClient(simple))
	}
	return primaries
}

func (p Primaries) ping(ctx context.Context) error {
	answers := make(chan error)
	for _, rdb := range p {
		go func() { answers <- rdb.Ping(ctx).Err() }()
	}
	var failures []error
	for range p {
		if err := <-answers; err != nil {
			failures = append(failures, err)
		}
	}
	if 2*len(failures) < len(p) {
		return nil
	}
	return errors.Join(failures...)
}
