package adapt

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/lockpick/lockpick/recipes/internal/counter"
)

// Number is a counter, with the errors of package counter.
type Number interface {
	Add(ctx context.Context, delta int64) (int64, error)
	Get(context.Context) (int64, error)
}

// Counter is a recipes.CounterClient whose calls give up after a few leases.
type Counter struct {
	io.Closer
	patience time.Duration
	number   Number
}

// NewCounter returns a counter that closes client when it is closed.
func NewCounter(client io.Closer, lease time.Duration, number Number) *Counter {
	return &Counter{client, 3 * lease, number}
}

// Add implements recipes.CounterClient.
func (c *Counter) Add(ctx context.Context) (value int64, added bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.patience)
	defer cancel()
	value, err = c.number.Add(ctx, 1)
	if errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, counter.ErrUnknown) {
		return 0, false, nil
	}
	return value, err == nil, err
}

// Get implements recipes.CounterClient.
func (c *Counter) Get(ctx context.Context) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, c.patience)
	defer cancel()
	return c.number.Get(ctx)
}
