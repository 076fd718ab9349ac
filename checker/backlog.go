package checker

import (
	"cmp"
	"math"
)

// backlogLimit is how many of a lock's holds may wait for one that could still be extended.
// A client that never speaks again would otherwise keep the rest of the history in memory.
const backlogLimit = 16384

// known is how far the hold's extent is certain.
func (h *hold) known() instant {
	if h.from.before(h.yes) {
		return h.yes
	}
	return h.from
}

// horizon is the instant before which all is certain. If that leaves too many holds waiting, it is
// forced forward over the older half of them.
func (l *lock) horizon(now instant, backlog int) (until instant, forced bool) {
	until = now
	for _, h := range l.unjudged {
		if !h.final() && h.known().before(until) {
			until = h.known()
		}
	}
	if n := len(l.unjudged); n > backlog {
		if kept := l.unjudged[n-backlog/2].granted; until.before(kept) {
			return instant{kept.pos - 1, kept.time}, true
		}
	}
	return until, false
}

// skipTo restarts the silent holds at a forced horizon. Should one say yes after all, it is still
// compared with the holds from there on, and skipped tells whether it passed any rival unseen.
func (l *lock) skipTo(until instant) {
	for _, h := range l.unjudged {
		known := h.known()
		if h.final() || !known.before(until) {
			continue
		}
		for _, o := range l.unjudged {
			if h.skipped != 0 || !o.granted.before(until) {
				break
			}
			// One that is not final may yet be confirmed as well.
			if h.conflicts(o.use) && (known.before(o.yes) || !o.final()) {
				if pos := h.bareFrom(max(known.pos, o.granted.pos)); pos < until.pos {
					h.skipped = pos
				}
			}
		}
		h.from = until
	}
}

// bareFrom returns the first position, from pos on, at which the hold is known to have no excuse.
func (h *hold) bareFrom(pos int64) int64 {
	for _, f := range h.excuses {
		if f.covers(instant{pos: pos}) {
			pos = cmp.Or(f.lapsed.pos, math.MaxInt64)
		}
	}
	return pos
}
