package checker

import (
	"fmt"
	"slices"

	"github.com/lockpick/lockpick/history"
)

// ouster is what is known of a hold that has an excuse.
type ouster struct {
	hold     *hold
	by       *hold // granted in its place while it was paused
	reported bool
}

// watchNotice finds a holder that still says yes when its lock was taken and its excuse is over.
func watchNotice(j judge) watcher {
	if !j.timed() {
		return watcher{}
	}
	ousters := table[use, ouster]{}
	of := func(h *hold) *ouster {
		o := ousters.of(h.use)
		if o.hold != h {
			*o = ouster{hold: h}
		}
		return o
	}
	return watcher{observe: func(m *moment) {
		if m.meaning == saidNo && len(m.hold.excuses) > 0 {
			j.exercise()
		}
		if m.meaning != saidYes || j.counts.Faults == 0 {
			return
		}
		h := m.hold
		for _, victim := range displaced(j, h) {
			if o := of(victim); o.by == nil {
				o.by = h
			}
		}
		if !h.outlived(h.yes) || h.excusedAt(h.yes) {
			return
		}
		o := of(h)
		if taken := expired(j, h) || o.by != nil && o.by.granted.before(h.yes); taken && !o.reported {
			o.reported = true
			b := j.breach(m, true, o.tell).among(m.client)
			b.mechanism = j.mechanismOfOverlap(&b, h)
			j.report(b)
		}
	}}
}

// expired reports whether the hold's own session was ended by force. Without real sessions that
// is certain only of a hold that was there at the time. A witness must have seen it lose a stake with its
// session or, without real sessions, all its stakes.
func expired(j judge, h *hold) bool {
	if f := h.footprint(); j.terms.Witnessed && (f.lapsed == nil || j.terms.Expiring && !f.stripped) {
		return false
	}
	return slices.ContainsFunc(h.excuses, func(f *fault) bool {
		return f.name == history.Expire && f.session == h.session && (h.session != 0 && !j.terms.Expiring || h.granted.before(f.fired))
	})
}

// displaced returns the excused holds that a confirmed one proves to have been taken. A short pause
// costs a holder nothing, and an expiry may drop only a part of what it has, so there has to be such proof.
func displaced(j judge, h *hold) []*hold {
	if h.excusedAt(h.granted) { // this may be the stale one
		return nil
	}
	rivals := filter(h.lock.holds, func(o *hold) bool {
		return o.conflicts(h.use) && o.kept() && !o.lost && o.granted.before(h.granted)
	})
	paused := filter(rivals, func(o *hold) bool {
		return slices.ContainsFunc(o.excuses, func(f *fault) bool {
			return (f.name == history.Pause || j.terms.Witnessed && j.terms.Expiring && o.granted.before(f.fired)) && f.covers(h.granted)
		})
	})
	if j.exclusive() {
		return paused
	}
	// A semaphore does not show whose permit was handed on, unless only one can have lost it.
	troubled := filter(rivals, func(o *hold) bool { return j.touched(o.client, o.granted) })
	if len(rivals) < j.terms.Permits || len(troubled) > 1 {
		return nil
	}
	return paused
}

func (o *ouster) tell() telling {
	told := telling{
		message: fmt.Sprintf("%s still says that it holds, more than a lease after it lost the lock", o.hold.client.name),
		last:    "says it still holds, although its session was ended",
		holds:   []*hold{o.hold},
	}
	if o.by != nil {
		told.last = "says it still holds, although the lock went to " + o.by.client.name
		told.holds = append(told.holds, o.by)
	}
	return told
}
