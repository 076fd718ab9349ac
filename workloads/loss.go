package workloads

import (
	"slices"
	"time"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

// A real program does not release the moment that its lock is lost. It goes on to its own release, or
// enters the lock again, and bugs lie on both ways. So a script keeps a lost hold until it comes to that
// step, unless a waiter needs the release sooner.

// recover is what a scripted client does once it has said no.
func (c *Client) recover(mode recipes.Mode) {
	h := c.hold(mode)
	if !c.electing() {
		go c.releaseWhenNeeded(h)
		return
	}
	c.start(func() {
		if h != nil && c.hold(mode) == h {
			c.dropLost(h)
			c.campaign()
		}
	})
}

// patienceWithLoss is how long anyone is left waiting on a lost hold that has not been released.
func (g *Group) patienceWithLoss() time.Duration { return min(g.Lease/3, g.Bound/4) }

// releaseWhenNeeded releases a lost hold once another client has waited a while for a lock that no one
// else keeps from it. What is left of that hold in the store may be why.
func (c *Client) releaseWhenNeeded(h *hold) {
	g, since := c.group, time.Now()
	for h != nil && c.hold(h.mode) == h && wait.For(g.ctx, g.Lease/30) == nil {
		needed := len(c.resource.holders()) < max(1, g.Permits()) &&
			slices.ContainsFunc(g.Clients(), func(other *Client) bool { return other != c && other.acquiring() })
		if !needed {
			since = time.Now()
		} else if time.Since(since) > g.patienceWithLoss() {
			c.start(func() { c.dropLost(h) })
			return
		}
	}
}

// lostToReenter returns the lost hold that a script's acquire is nested in, if the recipe allows that.
func (c *Client) lostToReenter(mode recipes.Mode) *hold {
	g, h := c.group, c.hold(mode)
	if h != nil && h.over.Load() && g.Scenario.Workload == nil && !c.electing() && g.Recipe.Makes(recipes.Reentrant) && g.Recipe.Has(recipes.Timeout) {
		return h
	}
	return nil
}

// dropLostExcept undoes the holds that have said no, but for one.
func (c *Client) dropLostExcept(kept *hold) {
	for _, mode := range []recipes.Mode{recipes.Read, recipes.Write} {
		if h := c.hold(mode); h != nil && h != kept && h.over.Load() {
			c.dropLost(h)
		}
	}
}

// dropLost undoes a hold that has said no. A candidate stays one: real latches lead again by themselves.
func (c *Client) dropLost(h *hold) {
	if c.electing() {
		h.forget()
	}
	for c.hold(h.mode) == h {
		c.release(h.mode)
	}
}
