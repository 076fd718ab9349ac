package sound

import (
	"context"

	"github.com/lockpick/lockpick/recipes/zk"
)

// candidate runs one latch from an acquire to the next release. Checks go to the hold that the
// acquire returned, so a loss shows even if the latch has since come to lead again.
type candidate struct {
	client *zk.Client
	path   string
	latch  *zk.Latch
}

func (c *candidate) Acquire(ctx context.Context) (*zk.Hold, error) { return c.campaign().Await(ctx) }

func (c *candidate) TryAcquire(ctx context.Context) (*zk.Hold, error) {
	return c.campaign().TryAwait(ctx)
}

func (c *candidate) Release(ctx context.Context) error {
	latch := c.latch
	if latch == nil {
		return zk.ErrNotHeld
	}
	c.latch = nil
	return latch.Close(ctx)
}

func (c *candidate) campaign() *zk.Latch {
	if c.latch == nil {
		c.latch = c.client.Latch(c.path, "", nil)
		c.latch.Start()
	}
	return c.latch
}
