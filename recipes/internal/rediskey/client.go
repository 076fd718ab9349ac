// Package rediskey is a lock made of one Redis key with a time to live. Package redis presents it
// to users; the flawed Redis locks replace one of its Steps.
package rediskey

import (
	"context"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

// closeGrace is how long Close waits for keys to be deleted. They expire in any case.
const closeGrace = 500 * time.Millisecond

// Client is what the locks on one primary share. Set Steps before the first acquire.
type Client struct {
	Steps Steps
	TTL   time.Duration

	rdb  *goredis.Client
	life context.Context
	end  context.CancelCauseFunc

	starting sync.Mutex // keeps work from starting once Close waits for it
	work     sync.WaitGroup
}

// New returns a client with the plain steps. The go-redis client must have a read timeout.
func New(rdb *goredis.Client, ttl time.Duration) *Client {
	c := &Client{TTL: ttl.Truncate(time.Millisecond), rdb: rdb}
	c.life, c.end = context.WithCancelCause(context.Background())
	c.Steps = c.plainSteps()
	return c
}

// Close ends every hold and every wait, and gives their keys a moment to be deleted.
func (c *Client) Close() error {
	c.starting.Lock()
	c.end(ErrClosed)
	c.starting.Unlock()

	idle := make(chan struct{})
	go func() {
		c.work.Wait()
		close(idle)
	}()
	select {
	case <-idle:
	case <-time.After(closeGrace):
	}
	return nil
}

// background starts work that outlives its caller's patience, unless the client is closed.
func (c *Client) background(work func()) {
	c.starting.Lock()
	defer c.starting.Unlock()
	if c.life.Err() == nil {
		c.work.Go(work)
	}
}

// await returns the result of background work, unless the context or the client ends first.
func await[T any](ctx context.Context, c *Client, result <-chan T) (value T, err error) {
	select {
	case value = <-result:
		return value, nil
	case <-ctx.Done():
		return value, ctx.Err()
	case <-c.life.Done():
		return value, ErrClosed
	}
}

// step returns the context for one step: time to connect, and then to be answered. No caller can
// cancel it, since a request that is abandoned has an unknown outcome and costs a connection.
func (c *Client) step() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), 2*c.rdb.Options().ReadTimeout)
}
