package workloads

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/wait"
)

// trouble is what a group knows of the faults, and of when anything last happened.
type trouble struct {
	mu      sync.Mutex
	active  map[int]history.Event // the event with which each fired
	lasting map[int]bool
	healed  map[history.Process]time.Time // by victim; faults on servers are under Nemesis
	fired   map[history.Process]time.Time // the latest, by victim
	excuses map[history.Process]excuse
	stirred time.Time
}

func newTrouble() *trouble {
	return &trouble{
		active: map[int]history.Event{}, lasting: map[int]bool{}, healed: map[history.Process]time.Time{}, excuses: map[history.Process]excuse{},
		fired: map[history.Process]time.Time{},
	}
}

// excuse covers the holds of a client's sessions up to one, after a fault that takes a lock by force.
type excuse struct {
	session int
	since   time.Time // when the fault healed
}

func victimOf(fault history.Event) history.Process {
	if fault.Victim == nil {
		return history.Nemesis
	}
	return *fault.Victim
}

// RecordFault records an event of the nemesis, and lets the clients take account of it.
func (g *Group) RecordFault(e history.Event) {
	g.Record(e)
	g.trouble.note(e)
	// Load that let go at once would never show what a fault does to a holder, and load that
	// always held on would never show what a fault on servers does to handoffs.
	if e.Type == history.OK && (e.Victim != nil || e.Fault%2 == 1) {
		for _, r := range g.resources {
			for _, h := range r.holders() {
				if e.Victim == nil || *e.Victim == h.client.Process {
					h.caughtBy.Store(int64(e.Fault))
				}
			}
		}
	}
}

func (t *trouble) note(e history.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stirred = time.Now()
	switch {
	case e.Type == history.OK:
		t.active[e.Fault], t.fired[victimOf(e)] = e, t.stirred
	case e.F == history.Heal:
		fault := t.active[e.Fault]
		delete(t.active, e.Fault)
		delete(t.lasting, e.Fault)
		t.healed[victimOf(fault)] = t.stirred
		if fault.F == history.Expire || fault.F == history.Pause {
			t.excuses[victimOf(fault)] = excuse{fault.Session, t.stirred}
		}
	}
}

// Faulted reports whether a fault has fired.
func (g *Group) Faulted() bool { return g.trouble.any(math.MaxInt64) }

// stir notes that something happened that may let a waiter get on.
func (t *trouble) stir() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stirred = time.Now()
}

// quiet says how long nothing has happened, and whether a fault is active.
func (t *trouble) quiet() (quiet time.Duration, faulty bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Since(t.stirred), len(t.active) > 0
}

// latestOn is the highest number of a fault that lasts, and is active on the client.
func (t *trouble) latestOn(p history.Process) (latest int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for number, fault := range t.active {
		if victimOf(fault) == p && t.lasting[number] {
			latest = max(latest, number)
		}
	}
	return latest
}

// Lasts tells the clients that a fault that has fired will stay until it is healed.
func (g *Group) Lasts(fault int) {
	g.trouble.mu.Lock()
	defer g.trouble.mu.Unlock()
	g.trouble.lasting[fault] = true
}

func (t *trouble) isActive(fault int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, active := t.active[fault]
	return active
}

// touches reports whether a fault on the client or the servers is active, or was within a while.
func (t *trouble) touches(p history.Process, within time.Duration) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, fault := range t.active {
		if victim := victimOf(fault); victim == p || victim == history.Nemesis {
			return true
		}
	}
	return time.Since(t.healed[p]) < within || time.Since(t.healed[history.Nemesis]) < within
}

// healedWithin reports whether a fault on the client itself has healed within a while.
func (t *trouble) healedWithin(p history.Process, within time.Duration) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Since(t.healed[p]) < within
}

// hitBetween reports whether the latest fault on the client itself fired by the end of a period, and had
// not healed by its start.
func (t *trouble) hitBetween(p history.Process, from, to time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	fired, healed := t.fired[p], t.healed[p]
	return !fired.IsZero() && fired.Before(to) && (healed.After(from) || healed.Before(fired))
}

// any reports whether any fault is active, or was within a while.
func (t *trouble) any(within time.Duration) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	recent := len(t.active) > 0
	for _, healed := range t.healed {
		recent = recent || time.Since(healed) < within
	}
	return recent
}

func (t *trouble) excuseOf(p history.Process) excuse {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.excuses[p]
}

// Holder waits for a client to hold the lock, and keeps it from letting go for a moment, so that
// a fault can catch it holding. It returns nil if there is none within the bound.
func (g *Group) Holder(ctx context.Context, pick int) (holder *Client) {
	ctx, cancel := context.WithTimeout(ctx, g.Bound)
	defer cancel()
	r := g.resources[pick%len(g.resources)]
	_ = wait.Until(ctx, time.Millisecond, func() (bool, error) { // Running out of time leaves it nil.
		if holds := r.holders(); len(holds) > 0 {
			h := holds[pick%len(holds)]
			h.pinned.Store(time.Now().Add(50 * time.Millisecond).UnixNano())
			holder = h.client
		}
		return holder != nil, nil
	})
	return holder
}
