package workloads

import (
	"context"
	"slices"
	"time"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

// wrapUpLock follows every workload on a lock, once all is healed: all let go, the store is searched for what
// they left, and then each handle, and a new one, must get the lock. The search comes first
// because a new acquire or a close would erase the evidence.
func (g *Group) wrapUpLock(ctx context.Context) error {
	if g.Scenario.Workload == nil {
		if err := g.awaitLeader(ctx); err != nil {
			return err
		}
	}
	clients := g.Clients()
	for _, c := range clients {
		c.stopCampaign()
		c.resume()
		c.start(c.releaseAll)
	}
	if clean, err := g.search(ctx); err != nil || !clean {
		return err
	}
	if g.Recipe.Has(recipes.Reuse) {
		for _, c := range clients {
			if works, err := c.probe(ctx, c.probeLock); err != nil || !works {
				return err
			}
		}
	}
	for _, r := range g.resources {
		c, err := g.newcomer(ctx, r)
		if err != nil {
			return err
		}
		if works, err := c.probe(ctx, c.probeLock); err != nil || !works {
			return err
		}
	}
	return nil
}

// awaitAll waits for every client, and returns those whose calls have all returned.
func (g *Group) awaitAll(ctx context.Context) (idle []*Client, all bool, err error) {
	clients := g.Clients()
	for _, c := range clients {
		if err := c.await(ctx); err != nil {
			return nil, false, err
		}
	}
	idle = slices.DeleteFunc(slices.Clone(clients), func(c *Client) bool { return !closed(c.idle()) })
	return idle, len(idle) == len(clients), nil
}

// newcomer returns a client that has had no part in the workload.
func (g *Group) newcomer(ctx context.Context, r *resource) (_ *Client, err error) {
	if r.newcomer == nil || !g.Recipe.Has(recipes.Reuse) {
		name := newcomer
		if g.Scenario.Workload != nil {
			name = ""
		}
		r.newcomer, err = g.join(ctx, name, r)
	}
	return r.newcomer, err
}

func (c *Client) probeLock(again bool) bool {
	quiet, _ := c.group.trouble.quiet()
	held, _ := c.acquire(attempt{mode: recipes.Write, timeout: max(0, c.group.Bound+2*slack-quiet), again: again, probe: true})
	if held {
		c.releaseAll()
	}
	return held
}

// probe repeats a try until it works, or the history shows that it has failed for the bound.
func (c *Client) probe(ctx context.Context, try func(again bool) bool) (works bool, err error) {
	g, worked := c.group, make(chan struct{})
	g.trouble.stir()
	c.start(func() {
		for again := false; c.present(); again = true {
			last := g.stuck()
			if try(again) {
				close(worked)
				return
			}
			if last || wait.For(g.ctx, min(g.Lease/10, 100*time.Millisecond)) != nil {
				return
			}
		}
	})
	// Unlike await, this outlasts the pause between two tries.
	err = c.until(ctx, func() bool {
		quiet, _ := g.trouble.quiet()
		return quiet > 2*(g.Bound+2*slack) || quiet > g.Bound+slack && !g.Recipe.Has(recipes.Timeout)
	})
	return closed(worked) && closed(c.idle()), err
}
