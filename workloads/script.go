package workloads

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

// failover is the time that a script allows for the servers to get over one fault.
const failover = 4 * time.Second

// script runs the steps in order. A call's step ends when the call returns or the wire shows that
// it must wait; the client's next step waits for it.
func (g *Group) script(ctx context.Context, faults Faults) error {
	strangers := strangerReleases(g.Scenario.Steps)
	for i, step := range g.Scenario.Steps {
		g.trace(Sighting{Step: i})
		var err error
		if c := g.Client(step.Client); !isCall(step) {
			if err = g.interlude(ctx, step, faults); err == nil && step.Do == scenarios.Heal {
				err = g.catchUp(ctx)
			}
		} else if c != nil {
			var stuck bool
			if stuck, err = c.step(ctx, i, strangers[i]); stuck {
				break // The history has its violation; the steps to come would only wait again.
			}
		}
		if err != nil {
			return err
		}
	}
	g.trace(Sighting{Step: len(g.Scenario.Steps)})
	// A script that ends in a fault, with someone waiting, is there to see what comes of that.
	ended := time.Now()
	for _, c := range g.Clients() {
		if err := c.until(ctx, func() bool {
			_, faulty := g.trouble.quiet()
			return !faulty || time.Since(ended) > 2*g.Lease
		}); err != nil {
			return err
		}
	}
	if err := faults.Finish(); err != nil {
		return err
	}
	return g.catchUp(ctx)
}

// catchUp gives the calls that a fault has held up the time to return, or to wait anew, once it has
// healed. What it held back would otherwise race with the next step.
func (g *Group) catchUp(ctx context.Context) error {
	for _, c := range g.Clients() {
		answers := c.wire.answers.Load()
		if err := c.until(ctx, func() bool {
			return !g.trouble.healedWithin(c.Process, g.Lease/3) || c.wire.answers.Load() > answers && c.wire.parked()
		}); err != nil {
			return err
		}
	}
	return nil
}

func isCall(step scenarios.Step) bool {
	return step.Client != "" && !step.IsFault()
}

func modeOf(step scenarios.Step) recipes.Mode { return cmp.Or(step.Mode, recipes.Write) }

// interlude carries out a step that is no client's.
func (g *Group) interlude(ctx context.Context, step scenarios.Step, faults Faults) error {
	if step.Do == scenarios.Sleep {
		return wait.For(ctx, step.For.Of(g.Lease))
	}
	return faults.Do(step)
}

func (c *Client) step(ctx context.Context, i int, stranger bool) (stuck bool, err error) {
	g, step := c.group, c.group.Scenario.Steps[i]
	if step.Do == scenarios.Release && c.electing() {
		if err := g.awaitLeader(ctx); err != nil {
			return false, err
		}
	}
	if step.Do == scenarios.Release || step.Do == scenarios.Acquire && !closed(c.idle()) {
		c.stopCampaign()
	}
	if step.Do == scenarios.Resume {
		c.resume()
		return false, c.settle(ctx, step, math.MaxInt)
	}
	busy := !closed(c.idle())
	// The lock may have gone to someone whose release comes later. A release then takes its turn at
	// once, and any other step when the holder's lease would have run out by itself.
	deferred, began := false, time.Now()
	if err := c.awaitUnless(ctx, func() bool {
		deferred = (step.Do == scenarios.Release || time.Since(began) > g.Lease+g.Lease/4) && c.behindHealthyHolder()
		return deferred
	}); err != nil || busy && g.stuck() {
		return err == nil, err
	}
	if !deferred {
		c.wire.waiting.reset()
	}
	before := g.trouble.latestOn(c.Process)
	if step.Do == scenarios.Await {
		return false, nil
	}
	c.prepareStall(step.Stall)
	c.start(func() {
		if g.trace(Sighting{Step: i, Client: c.Name}); stranger {
			c.callRelease(modeOf(step), false)
		} else {
			calls[step.Do].make(c, step)
		}
	})
	if deferred {
		return false, nil
	}
	return false, c.settle(ctx, step, before)
}

// acquireStep makes a timed acquire again if it throws while the servers are under a fault. A lock
// that gives up at the first error would otherwise sit out the failover that it is there to meet.
func (c *Client) acquireStep(step scenarios.Step) {
	g := c.group
	a := attempt{mode: modeOf(step), timeout: g.timeout(step), timed: step.Timeout != nil}
	for deadline := time.Now().Add(a.timeout); ; a.again = true {
		if _, answered := c.acquire(a); answered || !a.timed || !c.present() || !g.trouble.touches(history.Nemesis, 0) {
			return
		}
		if _ = wait.For(g.ctx, 50*time.Millisecond); time.Now().After(deadline) {
			return
		}
		a.timeout = time.Until(deadline)
	}
}

// settle waits until a call has returned or has got as far as it can. A fault that lasts, and has
// fired on the client since the one numbered before, holds it up.
func (c *Client) settle(ctx context.Context, step scenarios.Step, before int) error {
	g, began := c.group, time.Now()
	waits := (calls[step.Do].waits || step.Do == scenarios.Resume) && (step.Timeout == nil || step.Timeout.Of(g.Lease) > 0)
	return c.until(ctx, func() bool {
		// A call that a fault holds up, or that waits in a way that the wire does not show.
		slow := time.Since(began) > g.Lease/2
		quiet, _ := g.trouble.quiet()
		return c.stalled() || g.trouble.latestOn(c.Process) > before || waits && (c.wire.parked() || slow) && c.contended() ||
			slow && g.trouble.touches(c.Process, 0) ||
			quiet > g.Bound
	})
}

// behindHealthyHolder reports whether the client waits for a lock that only a step can free.
func (c *Client) behindHealthyHolder() bool {
	g := c.group
	w, _ := c.pending()
	return w != nil && !w.timed && c.wire.parked() && slices.ContainsFunc(c.resource.holders(), func(h *hold) bool {
		return h.client != c && closed(h.client.idle()) && !g.trouble.touches(h.client.Process, g.Lease+g.Lease/4)
	})
}

// contended reports whether another client holds the lock or waits for it.
func (c *Client) contended() bool {
	return slices.ContainsFunc(c.group.Clients(), func(other *Client) bool {
		return other != c && (other.hold(recipes.Write) != nil || other.hold(recipes.Read) != nil || !closed(other.idle()))
	})
}

// timeout is an acquire's own, or else one that outlasts all that the script may do, and then the bound.
func (g *Group) timeout(acquire scenarios.Step) time.Duration {
	if acquire.Timeout != nil {
		return acquire.Timeout.Of(g.Lease)
	}
	timeout := g.Bound + time.Second
	for _, step := range g.Scenario.Steps {
		timeout += step.For.Of(g.Lease)
		switch {
		case step.Timeout != nil:
			timeout += step.Timeout.Of(g.Lease)
		case step.Server != "":
			timeout += g.Lease + failover
		case step.Client != "" && !isCall(step):
			timeout += 2 * g.Lease
		}
	}
	return timeout
}
