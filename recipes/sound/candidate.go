package sound

import (
	"context"

	"github.com/lockpick/lockpick/recipes/zk"
)

// elector is a latch or a selector.
type elector interface {
	Start()
	Await(context.Context) (*zk.Hold, error)
	TryAwait(context.Context) (*zk.Hold, error)
	Close(context.Context) error
}

// candidate runs one elector from an acquire to the next release. Checks go to the hold that the
// acquire returned, so a loss shows even if it has since come to lead again.
type candidate struct {
	open    func() elector
	running elector
}

func (c *candidate) Acquire(ctx context.Context) (*zk.Hold, error) { return c.campaign().Await(ctx) }

func (c *candidate) TryAcquire(ctx context.Context) (*zk.Hold, error) {
	return c.campaign().TryAwait(ctx)
}

func (c *candidate) Release(ctx context.Context) error {
	running := c.running
	if running == nil {
		return zk.ErrNotHeld
	}
	c.running = nil
	return running.Close(ctx)
}

func (c *candidate) campaign() elector {
	if c.running == nil {
		c.running = c.open()
		c.running.Start()
	}
	return c.running
}
