package workloads

import (
	"errors"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

// mostFailures is how often a call that must succeed may fail with no fault on its client.
const mostFailures = 3

// call records an invocation, makes the call, and records the completion that f fills in. It
// reports whether the call returned, without an error, to a client that is still there.
func (c *Client) call(invoke history.Event, f func(completion *history.Event) error) bool {
	if !c.awake() {
		return false
	}
	invoke.Type = history.Invoke
	isCheck := invoke.F == history.Check
	if !isCheck {
		c.calling.Store(true)
		defer c.calling.Store(false)
		if !invoke.Again {
			c.wire.waiting.reset()
		}
	}
	c.record(invoke)
	completion := history.Event{Type: history.OK, F: invoke.F, Mode: invoke.Mode}
	err := recipes.Shield(func() error { return f(&completion) })
	if err != nil {
		completion = history.Event{Type: history.Info, F: invoke.F, Mode: invoke.Mode, Error: err.Error(), Panic: errors.Is(err, recipes.ErrPanic)}
	}
	if err == nil && (isCheck || !c.group.Recipe.Kind.Locks()) {
		c.group.worked.Store(true)
	}
	if !isCheck || completion.Value == history.False {
		// What the store has done by now goes into the history before what the client makes of it.
		c.group.Cluster.CatchUp(c.group.ctx, c.resource.path)
	}
	there := c.awake()
	c.record(completion)
	return there && err == nil
}

// change makes a call that others may be waiting for. A retry that fails again is no news to them.
func (c *Client) change(invoke history.Event, retry bool, f func(completion *history.Event) error) bool {
	if !retry {
		c.group.trouble.stir()
	}
	done := c.call(invoke, f)
	if done || !retry {
		c.group.trouble.stir()
	}
	return done
}

// look makes a call that changes nothing.
func (c *Client) look(name string, a attempt, f func(completion *history.Event) error) bool {
	if !a.again {
		c.group.trouble.stir()
	}
	return c.call(history.Event{F: name, Again: a.again, Probe: a.probe}, f)
}

// insist repeats a call that lets go of something, as a careful user would.
func (c *Client) insist(call func(retry bool) bool) {
	g := c.group
	for failures, retry := 0, false; !call(retry); retry = true {
		if !g.trouble.touches(c.Process, 0) {
			failures++
		}
		if !c.present() || failures == mostFailures || wait.For(g.ctx, min(g.Lease/10, 100*time.Millisecond)) != nil {
			return
		}
	}
}
