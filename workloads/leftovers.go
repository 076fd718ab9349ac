package workloads

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

// leftovers is what clients still own in the store.
type leftovers map[*Client][]string

// search records what clients still own after a lease, and a little more for the server's clock.
// A call that has not returned has every right to its node, but the trial is not clean either.
func (g *Group) search(ctx context.Context) (clean bool, err error) {
	idle, clean, err := g.awaitAll(ctx)
	if err != nil {
		return false, err
	}
	find := g.lastingLeftovers
	if g.Cluster.Store.Expiring && g.Recipe.Kind.Locks() {
		find = g.harmfulLeftovers
	}
	left, err := find(ctx, idle, g.grantedLease()+g.Lease/4)
	for _, c := range idle {
		for _, name := range left[c] {
			c.record(history.Event{Type: history.Info, F: history.Leftover, Entry: name, Text: history.Abridge(name)})
			clean = false
		}
	}
	return clean, err
}

func owned(ctx context.Context, clients []*Client) (leftovers, error) {
	left := leftovers{}
	for _, c := range clients {
		names, err := c.Line.Owns(ctx)
		if err != nil {
			return nil, err
		}
		if len(names) > 0 {
			left[c] = names
		}
	}
	return left, nil
}

func (l leftovers) among(clients []*Client) []*Client {
	return slices.DeleteFunc(slices.Clone(clients), func(c *Client) bool { return len(l[c]) == 0 })
}

// lastingLeftovers returns what is still there after a while.
func (g *Group) lastingLeftovers(ctx context.Context, clients []*Client, patience time.Duration) (left leftovers, err error) {
	deadline := time.Now().Add(patience)
	err = wait.Until(ctx, min(g.Lease/20, 100*time.Millisecond), func() (done bool, err error) {
		late := time.Now().After(deadline)
		left, err = owned(ctx, clients)
		clients = left.among(clients)
		return late || len(clients) == 0, err
	})
	return left, err
}

// harmfulLeftovers is for a store where a lock may leave keys that do no harm, such as counters and markers.
// It returns only those that keep a new client out for a while, and that a release does not always leave.
func (g *Group) harmfulLeftovers(ctx context.Context, clients []*Client, patience time.Duration) (leftovers, error) {
	harmful := leftovers{}
	for _, r := range g.resources {
		own := slices.DeleteFunc(slices.Clone(clients), func(c *Client) bool { return c.resource != r })
		left, err := owned(ctx, own)
		if err != nil {
			return nil, err
		}
		if len(left) == 0 {
			continue
		}
		newcomer, err := g.newcomer(ctx, r)
		if err != nil {
			return nil, err
		}
		admitted, err := newcomer.getsIn(ctx, patience)
		if err == nil && !admitted {
			left, err = g.unusual(ctx, r, left.among(own))
			maps.Copy(harmful, left)
		}
		if err != nil {
			return nil, err
		}
	}
	return harmful, nil
}

// getsIn reports whether the client is granted the lock within a time, or at a last try after that.
func (c *Client) getsIn(ctx context.Context, patience time.Duration) (bool, error) {
	var granted atomic.Bool
	c.start(func() {
		defer c.releaseAll()
		deadline := time.Now().Add(patience)
		for again := false; c.present(); again = true {
			left := max(0, time.Until(deadline))
			held, _ := c.acquire(attempt{mode: recipes.Write, timeout: left, again: again, probe: true})
			granted.Store(held)
			if held || left == 0 || wait.For(c.group.ctx, min(time.Until(deadline), c.group.Lease/10)) != nil {
				return
			}
		}
	})
	err := c.await(ctx)
	return granted.Load(), err
}

// unusual returns what clients own beyond what the lock always leaves. Several may have written to one
// key, so if a fault was aimed at some of them, it is put down to those. While a crashed client still
// owns something, that may be what keeps others out, and no one is blamed.
func (g *Group) unusual(ctx context.Context, r *resource, clients []*Client) (leftovers, error) {
	left, err := owned(ctx, clients)
	if err != nil || len(left) == 0 {
		return nil, err
	}
	usual, err := g.usualLeftovers(ctx, r)
	if err != nil {
		return nil, err
	}
	byTheDead, err := owned(ctx, g.gone(r))
	for _, names := range byTheDead {
		if slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(usual, name) }) {
			return nil, err
		}
	}
	hit := func(c *Client) bool { return g.trouble.hitBetween(c.Process, time.Time{}, time.Now()) }
	victims := slices.DeleteFunc(slices.Clone(clients), func(c *Client) bool { return !hit(c) })
	for c, names := range left {
		left[c] = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return slices.Contains(usual, name) ||
				!hit(c) && slices.ContainsFunc(victims, func(victim *Client) bool { return slices.Contains(left[victim], name) })
		})
	}
	return left, err
}

// usualLeftovers has two clients take turns on a new resource, with no fault and no record, and returns
// what they leave, as it would be named under r. If they cannot take turns, nothing is usual.
func (g *Group) usualLeftovers(ctx context.Context, r *resource) (usual []string, err error) {
	config := g.Config
	config.Scenario = scenarios.Scenario{Settings: g.Scenario.Settings, Clients: []scenarios.Client{{Name: "a"}, {Name: "b"}}}
	config.Record, config.Trace = func(history.Event) {}, nil
	control, err := Open(ctx, config)
	if err != nil {
		return nil, err
	}
	defer func() {
		control.Close()
		err = cmp.Or(err, control.Sweep(ctx))
	}()
	for _, c := range control.Clients() {
		if admitted, err := c.getsIn(ctx, g.grantedLease()+g.Lease/4); err != nil || !admitted {
			return nil, err
		}
	}
	left, err := owned(ctx, control.Clients())
	for _, names := range left {
		for _, name := range names {
			usual = append(usual, strings.ReplaceAll(name, control.resources[0].path, r.path))
		}
	}
	return usual, err
}
