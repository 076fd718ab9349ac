package workloads

import (
	"context"
	"slices"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/recipes"
)

// wrapUp follows every workload, once all is healed: all let go, the store is searched for what
// they left, and then each handle, and a new one, must get the lock. The search comes first
// because a new acquire or a close would erase the evidence.
func (g *Group) wrapUp(ctx context.Context) error {
	if g.Scenario.Workload == nil {
		if err := g.awaitLeader(ctx); err != nil {
			return err
		}
	}
	clients := g.Clients()
	for _, c := range clients {
		c.stopCampaign()
		c.start(c.releaseAll)
	}
	for _, c := range clients {
		if err := c.await(ctx); err != nil {
			return err
		}
	}
	// A call that has not returned has every right to its node.
	idle := slices.DeleteFunc(slices.Clone(clients), func(c *Client) bool { return !closed(c.idle()) })
	if found, err := g.search(ctx, idle); err != nil || found || len(idle) < len(clients) {
		return err
	}
	if g.Recipe.Has(recipes.Reuse) {
		for _, c := range clients {
			if works, err := c.probe(ctx); err != nil || !works {
				return err
			}
		}
	}
	return g.probeAnew(ctx)
}

// search records what the clients still own after a lease, and a little more for the server's clock.
func (g *Group) search(ctx context.Context, suspects []*Client) (found bool, err error) {
	deadline := time.Now().Add(g.Lease + g.Lease/4)
	err = store.Poll(ctx, g.Lease/20, func() (bool, error) {
		late := time.Now().After(deadline)
		var still []*Client
		for _, c := range suspects {
			owned, err := c.Line.Owns(ctx)
			if err != nil {
				return false, err
			}
			if len(owned) > 0 {
				still = append(still, c)
			}
			for _, name := range owned {
				if found = late; late {
					c.record(history.Event{Type: history.Info, F: history.Leftover, Text: shorten(name)})
				}
			}
		}
		suspects = still
		return late || len(still) == 0, nil
	})
	return found, err
}

func (g *Group) probeAnew(ctx context.Context) error {
	name := newcomer
	if g.Scenario.Workload != nil {
		name = ""
	}
	for _, r := range g.resources {
		c, err := g.join(ctx, name, r)
		if err != nil {
			return err
		}
		if works, err := c.probe(ctx); err != nil || !works {
			return err
		}
	}
	return nil
}

// probe acquires and releases, trying for the bound.
func (c *Client) probe(ctx context.Context) (works bool, err error) {
	g, granted := c.group, make(chan struct{})
	c.start(func() {
		defer c.releaseAll()
		for again := false; c.present() && (!again || !g.stuck()); again = true {
			if held, _ := c.acquire(attempt{mode: recipes.Write, timeout: g.Bound + 2*slack, again: again, probe: true}); held {
				close(granted)
				return
			}
			_ = sleep(g.ctx, g.Lease/10) // The client is gone when the context ends.
		}
	})
	// Unlike await, this outlasts the pause between two attempts.
	err = c.until(ctx, func() bool {
		quiet, _ := g.trouble.quiet()
		return quiet > 2*(g.Bound+2*slack) || quiet > g.Bound+slack && !g.Recipe.Has(recipes.Timeout)
	})
	return closed(granted) && closed(c.idle()), err
}
