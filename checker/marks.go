package checker

import (
	"cmp"
	"slices"
)

// batchSize is how many grants pass between two rounds of settling.
const batchSize = 1024

// standing is where a hold stands at some instant.
type standing int

const (
	outside standing = iota
	inside
	excused
)

// mark is a change in a hold's standing, pinned to one instant.
type mark struct {
	at      instant
	hold    *hold
	was, is standing
	first   bool // the hold is inside, with no excuse, for the first time
}

// pinning is how far a hold has been turned into marks.
type pinning struct {
	from     instant // its grant, unless the backlog forced a later start
	skipped  int64   // the first position at which it may have overlapped another unseen
	standing standing
	entered  bool
}

// unjudged tracks the locks that have holds whose marks are not all settled.
type unjudged struct {
	locks          []*lock
	fresh          int // grants since the last round
	batch, backlog int
}

func (u *unjudged) add(h *hold) {
	h.from = h.granted
	if len(h.lock.unjudged) == 0 {
		u.locks = append(u.locks, h.lock)
	}
	h.lock.unjudged = append(h.lock.unjudged, h)
	u.fresh++
}

// settle hands the watchers every mark that can no longer move, and forgets the holds that are
// done. A hold's end is known only in hindsight, so marks trail the events.
func (t *trial) settle(last bool) {
	u := &t.unjudged
	for _, l := range u.locks {
		until, forced := instant{t.now.pos + 1, t.now.time}, false
		if !last {
			until, forced = l.horizon(until, u.backlog)
		}
		marks := l.marks(until)
		for _, w := range t.watchers {
			if w.settle != nil {
				w.settle(l, marks)
			}
		}
		if forced {
			l.skipTo(until)
		}
		l.judged = until.pos
		l.unjudged = slices.DeleteFunc(l.unjudged, func(h *hold) bool {
			return last || h.final() && h.yes.before(until)
		})
	}
	u.locks = slices.DeleteFunc(u.locks, func(l *lock) bool { return len(l.unjudged) == 0 })
	u.fresh = 0
}

// marks returns, in order, the marks from where the last round stopped up to an instant.
func (l *lock) marks(until instant) []mark {
	marks := make([]mark, 0, 2*len(l.unjudged))
	for _, h := range l.unjudged {
		if !h.from.before(h.yes) {
			continue
		}
		consider := func(at instant) {
			if at.reached() && l.judged <= at.pos && at.before(until) {
				marks = append(marks, mark{at: at, hold: h})
			}
		}
		consider(h.from)
		consider(h.yes)
		for _, f := range h.excuses {
			consider(f.fired)
			consider(f.lapsed)
		}
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.at.pos, b.at.pos) })

	changes := marks[:0]
	for _, m := range marks {
		h := m.hold
		if m.was, m.is = h.standing, h.standingAt(m.at); m.is != m.was {
			m.first = m.is == inside && !h.entered
			h.standing, h.entered = m.is, h.entered || m.first
			changes = append(changes, m)
		}
	}
	return changes
}

func (h *hold) standingAt(at instant) standing {
	switch {
	case at.before(h.from) || !at.before(h.yes):
		return outside
	case h.excusedAt(at):
		return excused
	}
	return inside
}
