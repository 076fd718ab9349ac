package workloads

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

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
		var err error
		if c := g.Client(step.Client); !isCall(step) {
			err = g.interlude(ctx, step, faults)
		} else if c != nil {
			var stuck bool
			if stuck, err = c.step(ctx, step, strangers[i]); stuck {
				break // The history has its violation; the steps to come would only wait again.
			}
		}
		if err != nil {
			return err
		}
	}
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
	return faults.Finish()
}

func isCall(step scenarios.Step) bool {
	return step.Do == scenarios.Acquire || step.Do == scenarios.Release || step.Do == scenarios.Await
}

func modeOf(step scenarios.Step) recipes.Mode { return cmp.Or(step.Mode, recipes.Write) }

// interlude carries out a step that is no client's.
func (g *Group) interlude(ctx context.Context, step scenarios.Step, faults Faults) error {
	if step.Do == scenarios.Sleep {
		return sleep(ctx, step.For.Of(g.Lease))
	}
	return faults.Do(step)
}

func (c *Client) step(ctx context.Context, step scenarios.Step, stranger bool) (stuck bool, err error) {
	g, mode := c.group, modeOf(step)
	if step.Do == scenarios.Release && c.electing() {
		if err := g.awaitLeader(ctx); err != nil {
			return false, err
		}
		c.stopCampaign()
	}
	busy := !closed(c.idle())
	if err := c.await(ctx); err != nil || busy && g.stuck() {
		return err == nil, err
	}
	c.wire.parked.Store(false)
	switch {
	case step.Do == scenarios.Await:
		return false, nil
	case step.Do == scenarios.Acquire:
		c.start(func() { c.acquire(attempt{mode: mode, timeout: g.timeout(step)}) })
	case stranger:
		c.start(func() { c.callRelease(mode) })
	default:
		c.start(func() { c.release(mode) })
	}
	return false, c.settle(ctx, step)
}

// settle waits until a call has returned or has got as far as it can.
func (c *Client) settle(ctx context.Context, step scenarios.Step) error {
	g, began := c.group, time.Now()
	waits := step.Do == scenarios.Acquire && (step.Timeout == nil || step.Timeout.Of(g.Lease) > 0)
	return c.until(ctx, func() bool {
		// A call that a fault holds up, or that waits in a way that the wire does not show.
		slow := time.Since(began) > g.Lease/2
		quiet, _ := g.trouble.quiet()
		return waits && (c.wire.parked.Load() || slow) && c.contended() ||
			slow && g.trouble.touches(c.Process, 0) ||
			quiet > g.Bound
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

// strangerReleases marks the releases that match no acquire. Those are made although the client
// holds nothing; any other is left out if its acquire failed or its hold was lost.
func strangerReleases(steps []scenarios.Step) []bool {
	strangers := make([]bool, len(steps))
	walkCalls(steps, func(i int, held map[recipes.Mode]int) {
		strangers[i] = steps[i].Do == scenarios.Release && held[modeOf(steps[i])] == 0
	})
	return strangers
}

// walkCalls visits each acquire and release, with what its client would hold if all were granted.
func walkCalls(steps []scenarios.Step, visit func(i int, held map[recipes.Mode]int)) {
	clients := map[string]map[recipes.Mode]int{}
	for i, step := range steps {
		if step.Do != scenarios.Acquire && step.Do != scenarios.Release {
			continue
		}
		if clients[step.Client] == nil {
			clients[step.Client] = map[recipes.Mode]int{}
		}
		held := clients[step.Client]
		visit(i, held)
		if step.Do == scenarios.Acquire {
			held[modeOf(step)]++
		} else {
			held[modeOf(step)] = max(0, held[modeOf(step)]-1)
		}
	}
}

// Fits says why a recipe cannot do what a scenario asks, if it cannot.
func Fits(s scenarios.Scenario, r recipes.Recipe) (err error) {
	used, refusable := map[string]bool{}, map[string]bool{}
	walkCalls(s.Steps, func(i int, held map[recipes.Mode]int) {
		step, lacks := s.Steps[i], ""
		mode, acquires := modeOf(step), step.Do == scenarios.Acquire
		holds := acquires && !refusable[step.Client] && r.Kind != recipes.Election
		switch {
		case mode == recipes.Read && r.Kind != recipes.ReadWrite:
			lacks = "has no read lock"
		case step.Timeout != nil && !r.Has(recipes.Timeout):
			lacks = "cannot time out"
		case holds && held[mode] > 0 && !r.Makes(recipes.Reentrant):
			lacks = "is not reentrant"
		case holds && mode == recipes.Read && held[recipes.Write] > 0 && !r.Makes(recipes.Downgrade):
			lacks = "cannot downgrade"
		case holds && mode == recipes.Write && held[recipes.Read] > 0 && held[mode] == 0:
			lacks = "would deadlock: a reader cannot become a writer"
		case acquires && used[step.Client] && !r.Has(recipes.Reuse):
			lacks = "cannot reuse a handle"
		case !acquires && held[mode] == 0 && !r.Has(recipes.StrangerRelease):
			lacks = "has no release for a client that does not hold"
		}
		used[step.Client], refusable[step.Client] = used[step.Client] || !acquires, step.Timeout != nil
		if lacks != "" && err == nil {
			err = fmt.Errorf("%s %s (line %d, %s)", r.Name, lacks, step.Line, step)
		}
	})
	return err
}
