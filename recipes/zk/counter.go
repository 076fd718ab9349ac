package zk

import (
	"context"

	"github.com/lockpick/lockpick/recipes/internal/counter"
)

// Counter is a shared number that starts at zero. Its calls are linearizable, and goroutines can share it.
type Counter struct {
	counter *counter.Counter
}

// Counter returns the counter at path. The first add makes its node, which is persistent.
func (c *Client) Counter(path string) *Counter { return &Counter{counter.New(c.sessions, path)} }

// Add adds delta, at most once, and returns the value after that. When a reply is lost it finds out
// what happened. If it cannot, because the context ends or too many other adds have followed, the
// error is [ErrUnknown]. Any other error means that nothing was added.
func (c *Counter) Add(ctx context.Context, delta int64) (int64, error) {
	return c.counter.Add(ctx, delta)
}

// Get returns a value that includes every add that finished before the call. That takes a commit,
// so like Add it needs a quorum.
func (c *Counter) Get(ctx context.Context) (int64, error) { return c.counter.Get(ctx) }
