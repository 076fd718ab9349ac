package flawed

import (
	"context"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/internal/queue"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// sharedName breaks exclusion when a candidate's create goes unanswered while another leads. It
// searches for its node by a prefix that every candidate has, and takes the leader's for its own.
func sharedName() recipes.Recipe {
	recipe := onZooKeeper("zk-shared-name", "knows its node by a name that all candidates share", recipes.Election,
		func(client *session.Client, config recipes.Config) recipes.Client {
			line := queue.NewLine(client, config.Resource)
			line.Steps.Join = func(ctx context.Context, t *queue.Ticket) error {
				t.ID = "candidate-"
				return t.Join(ctx)
			}
			return adapt.Exclusive(client, config.Lease, &candidate{line: line})
		})
	recipe.Promises = []recipes.Promise{recipes.Fair, recipes.Fenced, recipes.Renewing}
	return recipe
}

// candidate keeps its place in line from an acquire to the next release. The sound latch cannot
// serve here, since its steps are not open to replacement.
type candidate struct {
	line  queue.Line
	claim *queue.Claim
	hold  *queue.Hold
}

func (c *candidate) Acquire(ctx context.Context) (*queue.Hold, error) {
	return c.campaign(ctx, (*queue.Claim).Await)
}

func (c *candidate) TryAcquire(ctx context.Context) (*queue.Hold, error) {
	return c.campaign(ctx, (*queue.Claim).Poll)
}

func (c *candidate) Release(ctx context.Context) error {
	claim := c.claim
	if claim == nil {
		return queue.ErrNotHeld
	}
	c.claim = nil
	claim.Abandon()
	return claim.Left(ctx)
}

func (c *candidate) campaign(ctx context.Context, wait func(*queue.Claim, context.Context) error) (*queue.Hold, error) {
	for {
		if c.claim == nil {
			c.claim = c.line.Claim(queue.Latch, false)
			c.hold = c.claim.NewHold()
		}
		if err := wait(c.claim, ctx); err != nil || c.hold.Valid() {
			return c.hold, err
		}
		if err := c.Release(ctx); err != nil { // the term is over, so it joins again at the back
			return nil, err
		}
	}
}
