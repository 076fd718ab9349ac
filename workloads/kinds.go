package workloads

import (
	"context"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

// kind is what is particular to one kind of recipe.
type kind struct {
	// round is what a client does over and over under generated load. It reports whether it got its work done.
	round  func(*worker) bool
	wrapUp func(*Group, context.Context) error
}

func (g *Group) kind() kind {
	switch k := g.Recipe.Kind; {
	case k == recipes.Counter:
		return kind{(*worker).counterRound, (*Group).wrapUpCounter}
	case k == recipes.Registry:
		return kind{(*worker).registryRound, (*Group).wrapUpRegistry}
	case g.Scenario.Workload != nil && g.Scenario.Workload.Cache:
		return kind{(*worker).cacheRound, (*Group).wrapUpLock}
	case k == recipes.ReadWrite:
		return kind{(*worker).readWriteRound, (*Group).wrapUpLock}
	case k == recipes.Election:
		return kind{(*worker).electionRound, (*Group).wrapUpLock}
	}
	return kind{(*worker).mutexRound, (*Group).wrapUpLock}
}

// scriptedCall is a step that calls a recipe.
type scriptedCall struct {
	fits  func(recipes.Kind) bool
	waits bool // it may have to wait for another client
	make  func(*Client, scenarios.Step)
}

var calls = map[string]scriptedCall{
	scenarios.Acquire:    {recipes.Kind.Locks, true, (*Client).acquireStep},
	scenarios.Release:    {recipes.Kind.Locks, false, func(c *Client, s scenarios.Step) { c.release(modeOf(s)) }},
	scenarios.Add:        {is(recipes.Counter), false, func(c *Client, _ scenarios.Step) { c.add() }},
	scenarios.Get:        {is(recipes.Counter), false, func(c *Client, _ scenarios.Step) { c.get(attempt{}) }},
	scenarios.Register:   {is(recipes.Registry), false, func(c *Client, _ scenarios.Step) { c.register() }},
	scenarios.Unregister: {is(recipes.Registry), false, func(c *Client, _ scenarios.Step) { c.unregister() }},
	scenarios.List:       {is(recipes.Registry), false, func(c *Client, _ scenarios.Step) { c.list(attempt{}) }},
	scenarios.Lookup:     {guards, true, func(c *Client, s scenarios.Step) { c.lookup(c.group.timeout(s), c.awaitResume) }},
	scenarios.Update:     {guards, true, func(c *Client, s scenarios.Step) { c.update(c.group.timeout(s), s.Refresh, c.awaitResume) }},
}

func is(kind recipes.Kind) func(recipes.Kind) bool {
	return func(k recipes.Kind) bool { return k == kind }
}

// guards reports whether a kind can guard a cache.
func guards(k recipes.Kind) bool { return k.Locks() && k != recipes.Semaphore }
