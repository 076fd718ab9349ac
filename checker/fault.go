package checker

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lockpick/lockpick/history"
)

// instantaneous is how soon a fault must heal for a story to leave the heal out.
const instantaneous = 10 * time.Millisecond

// fault is one that has been set. Its instants fill in as it goes.
type fault struct {
	name    string
	number  int
	random  bool
	victim  *client // nil if it hit servers
	session int

	fired, healed instant
	lapsed        instant // when the excuse that it gives ran out
}

func (f *fault) excuses() bool {
	return f.victim != nil && (f.name == history.Expire || f.name == history.Pause)
}

func (f *fault) lapsedBy(at instant) bool { return f.lapsed.reached() && !at.before(f.lapsed) }

func (f *fault) covers(at instant) bool { return !at.before(f.fired) && !f.lapsedBy(at) }

// nemesis is the state of a trial's faults.
type nemesis struct {
	set     []*fault // not fired yet
	active  []*fault
	lapsing []*fault // healed, and still an excuse; in order of heal

	anyone, servers        trouble
	lastFired              instant
	latestOnServers        *fault
	latestVictim           *client
	randomSet, randomFired bool
	diary                  diary // of faults on servers
}

func (t *trial) nemesisEvent(m *moment) error {
	n := &t.nemesis
	switch {
	case m.F == history.Heal && m.Type == history.Info:
		return t.heal(m)
	case m.Type == history.OK:
		t.fire(m)
	case m.Type == history.Info || t.header == nil && m.Fault == 0:
		// Jepsen's nemesis does not say whom it hit, so it only appears in stories.
		n.diary.write(entry{at: t.now, text: cmp.Or(m.Text, "nemesis: "+m.F), fault: true})
	case m.Type == history.Invoke:
		n.set = append(n.set, &fault{name: m.F, number: m.Fault, random: m.Random})
		n.randomSet = n.randomSet || m.Random
	case m.Inapplicable:
		if f := n.take(m); !f.random {
			t.notes = appendNew(t.notes, fmt.Sprintf("the %s fault had nothing to hit, so it does not apply", f.name))
		}
	default:
		t.missed(n.take(m))
	}
	return nil
}

// take returns the fault whose outcome the event tells.
func (n *nemesis) take(m *moment) *fault {
	i := slices.IndexFunc(n.set, func(f *fault) bool { return f.number == m.Fault })
	if i < 0 {
		return &fault{name: m.F, number: m.Fault, random: m.Random}
	}
	f := n.set[i]
	n.set = slices.Delete(n.set, i, i+1)
	return f
}

func (t *trial) missed(f *fault) {
	if !f.random {
		t.doubt(fmt.Sprintf("the %s fault did not fire", f.name))
	}
}

func (t *trial) fire(m *moment) {
	t.elapse(t.clients...)
	n := &t.nemesis
	f := n.take(m)
	f.fired, f.session = t.now, m.Session
	n.active = append(n.active, f)
	n.anyone.active++
	n.lastFired, n.randomFired = t.now, n.randomFired || f.random
	t.counts.Faults++
	t.counts.HoldsAfterFault = 0

	line := entry{at: t.now, text: cmp.Or(m.Text, m.F), fault: true}
	if m.Victim == nil {
		n.servers.active++
		n.latestOnServers = f
		n.diary.write(line)
		for _, c := range t.clients {
			c.serverHits = recent(c.serverHits, t.strike(c, f), serverHitsKept)
		}
		return
	}

	c := t.client(*m.Victim)
	f.victim, m.client, m.lock = c, c, c.lock
	n.latestVictim = c
	c.trouble.active++
	c.write(t.now, line)
	if c.hit = t.strike(c, f); c.lock != nil {
		c.lock.remember(c.hit)
	}
	switch {
	case f.excuses():
		c.excuses = append(c.excuses, f)
		for _, h := range c.holds {
			h.excuse(f)
		}
	case f.name == history.Crash:
		m.meaning, c.crashed = crashed, true
		for len(c.holds) > 0 {
			c.holds[0].drop()
		}
		c.detachAsks()
	}
}

func (t *trial) heal(m *moment) error {
	n := &t.nemesis
	i := slices.IndexFunc(n.active, func(f *fault) bool { return f.number == m.Fault })
	if i < 0 {
		if t.header == nil { // Jepsen tests use the word too
			return nil
		}
		return fmt.Errorf("fault %d heals, but is not active", m.Fault)
	}
	f := n.active[i]
	n.active = slices.Delete(n.active, i, i+1)
	f.healed = t.now
	n.anyone.heal(t.now)
	if f.excuses() && t.terms.Lease > 0 { // with no lease known, an excuse never runs out
		n.lapsing = append(n.lapsing, f)
	}

	line := entry{at: t.now, text: m.Text, fault: true}
	if m.Text == "" && t.now.time-f.fired.time > instantaneous {
		line.text = f.name + " heals"
	}
	if f.victim == nil {
		n.servers.heal(t.now)
		n.diary.write(line)
	} else {
		f.victim.trouble.heal(t.now)
		f.victim.write(t.now, line)
	}
	return nil
}

// lapseExcuses ends the excuses that ran out between the previous event and this one.
func (t *trial) lapseExcuses() {
	for n := &t.nemesis; len(n.lapsing) > 0; n.lapsing = n.lapsing[1:] {
		f := n.lapsing[0]
		if t.now.time-f.healed.time <= t.grantedLease() {
			return
		}
		f.lapsed = instant{t.now.pos - 1, f.healed.time + t.grantedLease()}
	}
}
