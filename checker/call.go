package checker

import (
	"fmt"
	"slices"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// call is any but a check. Acquires joined by Again are one call, which returns and is
// invoked again.
type call struct {
	use
	f       string
	began   instant // its first invocation
	invoked instant // its latest invocation
	ended   instant
	outcome history.Type // empty while it is pending
	failure string       // its latest error
	timeout *time.Duration
	probe   bool
	hold    *hold // what the client already held in this mode
	under   *hold // for a read, the write that the client already held
	diary   diary // the client's, when the call returned

	afterLoss bool // it is an acquire by a client that has lost its hold, and not yet released it
	inner     bool // it is a release that leaves its hold with more to release
	owned     bool // it is a release by a holder that, as far as anyone knew, still owned the lock

	footprint  *footprint
	lastChange *change       // that its requests have made
	lastAsked  time.Duration // when it sent the latest request that was answered before it returned
}

func (c *call) pending() bool { return c != nil && c.outcome == "" }

// unfinished reports whether this is an acquire that is pending or could be carried on.
func (c *call) unfinished() bool {
	return c != nil && c == c.client.call && c.f == history.Acquire && c.outcome != history.OK
}

// outermost reports whether the client held nothing on which this acquire could build.
func (c *call) outermost() bool { return c.hold == nil && c.under == nil }

func (t *trial) callEvent(m *moment) error {
	c, last := m.client, m.client.call
	switch {
	case c.crashed:
		return nil
	case m.Type == history.Invoke && last.pending():
		return fmt.Errorf("%s is invoked while its %s is pending", m.F, last.f)
	case m.Type == history.Invoke:
		t.invoke(m)
	case !last.pending() || last.f != m.F || !m.completes(last.use):
		return fmt.Errorf("%s returns, but was not invoked", m.F)
	default:
		t.complete(m, last)
	}
	return nil
}

func (t *trial) invoke(m *moment) {
	c, last, u := m.client, m.client.call, m.use()
	repeats := last != nil && last.f == m.F && last.use == u && last.outcome != history.OK
	t.counts.Operations++

	m.meaning, m.call = invoked, last
	if !repeats || !m.Again || m.F != history.Acquire {
		m.call = &call{use: u, f: m.F, began: t.now, probe: m.Probe}
		c.call, t.latestCaller = m.call, c
		if t.terms.Witnessed {
			c.calls = recent(c.calls, m.call, callsKept)
		}
		if t.election() && m.F == history.Acquire && last != nil && last.f == history.Acquire {
			m.call.inherit(last)
		}
		c.excuses = slices.DeleteFunc(c.excuses, func(f *fault) bool { return f.healed.reached() })
		c.write(t.now, entry{text: m.F, read: u.mode == recipes.Read})
	}
	m.call.invoked, m.call.outcome, m.call.timeout = t.now, "", m.Timeout

	h := c.holding(u.lock, u.mode)
	switch {
	case m.F == history.Acquire:
		// Only a sound hold can be nested in. Joining a new grant to any other would claim that
		// the client held all the while between them.
		if h != nil && (h.lost || h.shaky) {
			m.call.afterLoss = h.lost && h.depth > 0 && !t.election()
			h.drop()
			h = nil
		}
		c.detachAsks()
		if write := c.holding(u.lock, recipes.Write); u.mode == recipes.Read && write != nil && write.claims() {
			m.call.under = write
		}
	case h == nil || h.depth == 0:
	// To try a failed release again undoes no further acquire. A check in between shows that the
	// client went on holding instead, and that this is its next release.
	case !repeats || last.ended.before(h.asked):
		m.call.owned = t.terms.Witnessed && t.owns(h)
		h.depth--
		m.call.inner, u.lock.released = h.depth > 0, m.call
	}
	m.call.hold, m.hold = h, h
}

func (t *trial) complete(m *moment, call *call) {
	c, h := m.client, call.hold
	m.meaning, m.call, m.hold = returned, call, h
	call.ended, call.outcome = t.now, m.Type
	c.write(t.now, outcomeEntry(m))
	call.diary, call.failure = c.diary, m.Error
	if m.Type != history.Info {
		c.failing = nil
	} else if c.failing == nil {
		c.failing = call
	}

	switch {
	case callKinds[call.f] != "":
		if m.Type == history.OK {
			t.anyGrant = true
			t.worked(call, t.now)
		}
	case call.f == history.Release && h != nil:
		t.released(h, call)
	case call.f == history.Release || m.Type != history.OK:
	case h == nil || h.lost:
		m.meaning, m.hold = granted, t.grant(m)
	case !t.election(): // one resignation ends a candidacy, however often it was awaited
		h.depth++
	}
}
