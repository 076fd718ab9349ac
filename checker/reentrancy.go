package checker

import (
	"fmt"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// nesting watches reentrancy.
type nesting struct {
	judge
	reported map[*client]*call // each client's latest nested acquire to be reported
	unwound  map[use]*call     // the inner release of each hold that has had one
}

// watchReentrancy finds a holder that cannot acquire again, or whose inner release frees the lock.
func watchReentrancy(j judge) watcher {
	if !j.promises(recipes.Reentrant) || !j.timed() || j.election() {
		return watcher{}
	}
	n := &nesting{j, map[*client]*call{}, map[use]*call{}}
	return watcher{elapse: n.elapse, observe: n.observe}
}

// owed reports whether the call is a nested acquire that nothing should stand in the way of.
func (n *nesting) owed(c *call) bool {
	return c.f == history.Acquire && c.hold != nil && !c.hold.lost && n.undisturbed(c.hold) &&
		!n.mayHaveRunOut(c.hold.footprint()) && n.reported[c.client] != c
}

func (n *nesting) elapse(c *client) {
	if call := c.call; call.pending() && n.now.time-call.began.time >= n.terms.Bound && n.owed(call) {
		due := max(call.invoked.time, call.began.time+n.terms.Bound)
		n.denied(call, instant{n.now.pos - 1, due}, true, "blocks")
	}
}

func (n *nesting) observe(m *moment) {
	if m.meaning == invoked && n.owed(m.call) {
		n.exercise()
		n.exercisePromise(recipes.Reentrant)
	}
	switch h := m.hold; {
	case m.meaning == returned && m.Type != history.OK && n.owed(m.call):
		c := m.call
		switch {
		case m.Type == history.Info:
			n.denied(c, n.now, true, "gets an error")
		case c.timeout != nil && *c.timeout > 0 && n.now.time-c.invoked.time >= *c.timeout:
			n.denied(c, n.now, true, "blocks")
		default:
			n.denied(c, n.now, false, "is refused")
		}
	case m.meaning == invoked && m.F == history.Release && h != nil && h.depth > 0 && !h.lost:
		n.unwound[h.use] = m.call
	case m.meaning == saidNo && n.innerRelease(h) != nil && n.explainsNo(h):
		n.freed(m, h, true, "says it no longer holds, with an acquire still to release")
	case m.meaning == granted && len(n.unwound) > 0:
		rivals := filter(h.lock.holds, func(o *hold) bool { return o.conflicts(h.use) && n.undisturbed(o) })
		for _, o := range rivals {
			if release := n.innerRelease(o); release != nil && len(rivals) >= n.terms.Permits && n.current(h, release.began) &&
				(!n.terms.Witnessed || n.freedBy(o, release)) {
				n.freed(m, o, false, fmt.Sprintf("granted, although %s has an acquire still to release", o.client.name))
			}
		}
	}
}

// innerRelease returns the release that left an undisturbed hold with more to release, if any did.
func (n *nesting) innerRelease(h *hold) *call {
	if release := n.unwound[h.use]; release != nil && release.hold == h && n.undisturbed(h) {
		return release
	}
	return nil
}

// explainsNo reports whether the inner release is why a holder says no: it took the hold's stake, or the
// holder has not said yes since, and its time is not up.
func (n *nesting) explainsNo(h *hold) bool {
	release, f := n.innerRelease(h), h.footprint()
	return !n.terms.Witnessed || f.takenBy(release) && n.freedBy(h, release) ||
		(release.pending() || h.yes.before(release.ended)) && !n.mayHaveRunOut(f)
}

func (n *nesting) denied(c *call, at instant, suspect bool, how string) {
	n.reported[c.client] = c
	n.report(breach{at: at, lock: c.lock, client: c.client, call: c, suspect: suspect, mechanism: "reentrancy/nested-acquire-denied", tell: func() telling {
		return telling{
			message: fmt.Sprintf("%s %s when it acquires a lock that it already holds", c.client.name, how),
			last:    how + ", although it holds the lock",
			holds:   []*hold{c.hold},
		}
	}})
}

func (n *nesting) freed(m *moment, h *hold, suspect bool, last string) {
	release := n.unwound[h.use]
	delete(n.unwound, h.use)
	// Whether the holder or the next in line shows it first is a race, which must not change the ID.
	b := n.breach(m, suspect, func() telling {
		return telling{
			message: fmt.Sprintf("one release by %s freed a lock that it had acquired more than once", h.client.name),
			last:    last,
			holds:   []*hold{h},
			calls:   []*call{m.call},
		}
	})
	b.call, b.mechanism = release, h.blame(release)
	n.report(b)
}
