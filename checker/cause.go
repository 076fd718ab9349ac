package checker

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// How many faults are remembered. Marks trail the events, so the latest alone would not do.
const (
	lockHitsKept   = 32
	serverHitsKept = 4
)

// cause is what a violation is put down to: a client, and what it was doing when a fault fired.
type cause struct {
	fault   *fault // nil if none had fired
	call    *call  // nil if it was in none
	holding bool
	diary   diary // the client's, at the fault
}

func (t *trial) strike(c *client, f *fault) *cause {
	hit := &cause{fault: f, holding: slices.ContainsFunc(c.holds, (*hold).claims), diary: c.diary}
	// A candidate between two short waits is still waiting; which of the two a fault meets is luck.
	if c.call.pending() || t.election() && c.call.unfinished() {
		hit.call = c.call
	}
	return hit
}

func (l *lock) remember(hit *cause) {
	if n := len(l.hits); n == 0 || l.hits[n-1].fault.fired.before(hit.fault.fired) {
		l.hits = recent(l.hits, hit, lockHitsKept)
	}
}

// blame prefers the latest fault on a party to the breach, then on any client of the lock, then on
// servers, and with no fault the call that broke the guarantee. A later fault on servers comes before
// one on a bystander, and before a party's own if it met a hold that had outlived that one.
func blame(b *breach) *cause {
	latest := func(hits []*cause) *cause {
		for _, hit := range slices.Backward(hits) {
			if hit.fault.fired.before(b.at) {
				return hit
			}
		}
		return nil
	}
	var own, onClient, onServers *cause
	if len(b.parties) > 0 {
		onServers = latest(b.parties[0].serverHits)
	} else if b.client != nil {
		onServers = latest(b.client.serverHits)
	}
	if b.lock != nil {
		own = latest(filter(b.lock.hits, func(hit *cause) bool { return slices.Contains(b.parties, hit.fault.victim) }))
		onClient = cmp.Or(own, latest(b.lock.hits))
	}
	if onClient != nil && onServers != nil && onClient.fault.fired.before(onServers.fault.fired) && (own == nil || onServers.holding) {
		return onServers
	}
	return cmp.Or(onClient, onServers, &cause{call: b.call})
}

// among names the parties to a breach.
func (b breach) among(parties ...*client) breach {
	b.parties = parties
	return b
}

// open reports whether the call's outcome can still change.
func (c *cause) open() bool { return c.call.pending() || c.call.unfinished() }

var outcomes = map[history.Type]string{
	history.OK: "ok", history.Fail: "refused", history.Info: "error", "": "pending",
}

// id is the last part of a violation's ID.
func (c *cause) id() string {
	switch {
	case c.call == nil && c.holding:
		return "holding-ok"
	case c.call == nil:
		return "idle-ok"
	}
	name := c.call.f
	switch {
	case name != history.Acquire:
	case c.call.hold != nil:
		name = "nested-acquire"
	case c.call.mode == recipes.Read:
		name = "read-acquire"
	}
	return name + "-" + outcomes[c.call.outcome]
}

// phrase ends a violation's message.
func (c *cause) phrase() string {
	switch {
	case c.fault == nil:
		return ""
	case c.fault.victim == nil:
		return fmt.Sprintf(", after the %s fault on the servers", c.fault.name)
	}
	return fmt.Sprintf(", after the %s fault on %s", c.fault.name, c.fault.victim.name)
}
