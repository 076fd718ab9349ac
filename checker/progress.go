package checker

import (
	"fmt"
	"slices"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// lobby is the acquires that wait for one lock.
type lobby struct {
	waits   []*wait
	clocked instant // how far their clocks have been brought
}

// wait is an acquire's clock. It outlives a return that is no grant, in case Again follows.
type wait struct {
	call     *call
	waited   time.Duration // with nothing in the way
	reported bool
}

// watchProgress finds acquires that wait for a free lock, and calls that do not return.
func watchProgress(j judge) watcher {
	if !j.timed() {
		return watcher{}
	}
	lobbies := table[*lock, lobby]{}
	hung := table[*client, instant]{} // the invocation of the latest call that was reported
	failures := failing{}
	return watcher{
		elapse: func(c *client) {
			if c.lock != nil {
				lobbies.of(c.lock).elapse(j, c.lock)
			}
			if f, since, due := overdue(j, c); f != "" && *hung.of(c) != since {
				*hung.of(c) = since
				reportHung(j, c, f, due)
			}
		},
		observe: func(m *moment) {
			if m.call != nil {
				j.exercise()
			}
			if m.F == history.Hung && m.client != nil {
				reportHung(j, m.client, "close", j.now.time)
			}
			failures.observe(j, m)
			if m.lock != nil && m.meaning != nothing && m.meaning != saidYes {
				lobbies.of(m.lock).observe(j, m)
			}
		},
	}
}

func (b *lobby) observe(j judge, m *moment) {
	b.waits = slices.DeleteFunc(b.waits, func(w *wait) bool {
		return w.call.client == m.client && (m.client.crashed || !w.call.unfinished())
	})
	switch {
	case m.meaning == invoked && m.F == history.Acquire && m.call.began == j.now:
		b.elapse(j, m.lock) // this may be the client's first sight of the lock
		b.waits = append(b.waits, &wait{call: m.call})
	case m.meaning == invoked:
		b.elapse(j, m.lock) // its clock may have run out between two tries
	case m.meaning == granted,
		m.meaning == returned && m.F == history.Release && (m.hold != nil || m.Type == history.OK):
		for _, w := range b.waits {
			w.waited = 0
		}
	}
}

// elapse runs the clocks from the lock's previous event until now.
func (b *lobby) elapse(j judge, l *lock) {
	faults, from := j.nemesis.anyone, b.clocked
	b.clocked = j.now
	if len(b.waits) == 0 {
		return
	}
	restart := from.before(faults.healed)
	passed := j.now.time - max(from.time, faults.healed.time)
	traffic := b.traffic(j, l)
	for _, w := range b.waits {
		if restart {
			w.waited = 0
		}
		if faults.active > 0 || traffic.blocks(j, w.call) {
			continue
		}
		w.waited += passed
		if w.waited >= j.terms.Bound && w.call.pending() && !w.reported {
			w.reported = true
			reportWait(j, w.call, max(w.call.invoked.time, j.now.time-(w.waited-j.terms.Bound)))
		}
	}
}

// traffic is what can be in an acquire's way.
type traffic struct {
	readers, writers int // with a claim
	waitingWriters   int
	absent           []*call // candidates that have stopped asking, and may lead without knowing
}

func (b *lobby) traffic(j judge, l *lock) (t traffic) {
	for _, h := range l.holds {
		switch {
		case !h.claims():
		case h.mode == recipes.Read:
			t.readers++
		default:
			t.writers++
		}
	}
	for _, w := range b.waits {
		switch c := w.call; {
		case c.pending() && c.mode == recipes.Write:
			t.waitingWriters++
		case !c.pending() && j.election() && j.now.time-c.ended.time > j.terms.Bound/4:
			t.absent = append(t.absent, c)
		}
	}
	return t
}

func (t *traffic) blocks(j judge, c *call) bool {
	switch {
	case c.hold != nil && c.hold.claims(): // it waits for itself, which is for reentrancy to judge
		return true
	case c.under != nil && c.under.claims():
		return !j.promises(recipes.Downgrade) || t.writers > 1
	case c.mode == recipes.Read:
		return t.writers > 0 || t.readers > 0 && t.waitingWriters > 0
	}
	return t.readers+t.writers >= j.terms.Permits || len(t.absent) > 1 || len(t.absent) == 1 && t.absent[0] != c
}

func reportWait(j judge, c *call, due time.Duration) {
	unusable := c.client.failing != nil && c.failure != ""
	var left *stake
	b := breach{
		at: instant{j.now.pos - 1, due}, lock: c.lock, client: c.client, call: c, suspect: true, unless: orphan,
		root: c.client.failing, follows: []string{release},
		tell: func() telling {
			if unusable {
				return telling{
					message: fmt.Sprintf("%s's handle stayed unusable for %v (%s)", c.client.name, rounded(j.terms.Bound), brief(c.failure)),
					last:    fmt.Sprintf("still fails, after %v with nothing in its way", rounded(j.terms.Bound)),
				}
			}
			what := "a lock that nobody held"
			switch {
			case j.election():
				what = "leadership while nobody led"
			case !j.exclusive():
				what = "a permit while one was free"
			case c.mode == recipes.Read:
				what = "the read lock while no other writer held it"
			}
			told := telling{
				calls:   []*call{c.lock.released}, // It should have let the waiter in.
				message: fmt.Sprintf("%s waited %v for %s", c.client.name, rounded(j.terms.Bound), what),
				last:    fmt.Sprintf("still not granted, after %v with nothing in its way", rounded(j.terms.Bound)),
			}
			if left != nil {
				told.changes = []*change{left.created}
			}
			return told
		},
	}
	left = j.inTheWay(&b)
	switch {
	case unusable:
		b.mechanism = "progress/unusable-after-" + c.client.failing.f
	case left != nil:
		b.mechanism = j.mechanismOfLeftover(left)
	case j.terms.Expiring && unansweredRemoval(blame(&b).call):
		b.mechanism = "progress/lost-to-unanswered-request"
	case blame(&b).fault != nil:
		b.mechanism = stallsAfterFault
	default:
		b.mechanism = "progress/stalls"
	}
	j.report(b)
}
