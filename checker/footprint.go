package checker

import (
	"slices"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// footprint is what a call, and the hold that came of it, has put in the store, and what became of that.
type footprint struct {
	call   *call
	stakes []*stake // that are still in the store
	held   bool     // the call was granted

	written time.Duration // when it last wrote or renewed anything
	started time.Duration // when it last did so before the grant, which is when its term began
	term    time.Duration // the time to live that it has been given, or zero
	renewed bool          // it has written since the grant

	taken       *change // the first by which a request took a stake from under it
	takenInTerm bool    // that was in the first half of its term, and before it had said no
	lapsed      *change // the first by which a stake ran out
	givenUp     *change // the first by which its own client deleted a stake, once it held
	stripped    bool    // an expiry has left its hold with no stake at all
}

// stake is a footprint's part in one entry.
type stake struct {
	*footprint
	entry   entryID
	created *change
	latest  *change
	ttl     time.Duration
}

// expires reports whether the stake has a time to live, other than the brief one of a helper key.
func (s *stake) expires() bool { return s.ttl > s.term/2 }

// footprintOf returns the footprint that a call's requests add to. Those made within a hold add to the hold's.
func footprintOf(c *call) *footprint {
	if c.hold != nil && (c.f == history.Acquire || c.inner) {
		c = c.hold.call
	}
	if c.footprint == nil {
		c.footprint = &footprint{call: c}
	}
	return c.footprint
}

// apply has a change end the stakes that it does away with, and give its own footprint a stake.
func (t *trial) apply(l *lock, ch *change, term time.Duration) {
	if l.stakes == nil {
		l.stakes = map[entryID][]*stake{}
	}
	stakes := l.stakes[ch.entry]
	own := slices.IndexFunc(stakes, func(s *stake) bool { return s.call.client == ch.client })
	switch ch.effect {
	case history.Deleted, history.Expired, history.Replaced:
		ch.tidy = ch.effect == history.Deleted && own >= 0 && len(stakes) == 1
		for _, s := range stakes {
			t.endStake(l, s, ch)
			s.stakes = without(s.stakes, s)
			s.stripped = s.stripped || s.held && ch.effect == history.Expired && len(s.stakes) == 0
		}
		delete(l.stakes, ch.entry)
	case history.Removed:
		// What was taken out is not known. A client that has a stake is taken to remove its own.
		for _, s := range stakes {
			if own < 0 {
				t.endStake(l, s, ch)
			}
		}
	}
	if ch.call != nil && (ch.effect == history.Added || ch.effect == history.Replaced || ch.effect == history.Renewed) {
		footprintOf(ch.call).write(l, ch, term, t.terms.Lease)
		t.term = history.NearerTerm(t.terms.Lease, t.term, term)
	}
}

// endStake notes what has become of a stake. If any of a footprint's has a time to live, those are
// its lock, and the others are counters, markers and the like.
func (t *trial) endStake(l *lock, s *stake, by *change) {
	late := by.sent < s.latest.sent
	switch {
	case s.term > 0 && !s.expires():
	case by.client == s.call.client && !late && (!t.byInnerRelease(by) || by.effect == history.Replaced):
		// The client did that on purpose.
		if s.held && s.givenUp == nil && by.effect == history.Deleted {
			s.givenUp = by
		}
	case s.taken != nil || s.lapsed != nil:
	case by.effect == history.Replaced && (!t.sawAll(l, s.created.at) || t.nemesis.servers.since(s.created.at.time)):
		// The stake may have gone unseen, or never have reached this server, and the entry be a new one.
	case by.client == nil, !s.expires() && (t.mayHaveRunOut(s.footprint) || t.terms.Expiring && t.now.time-s.written >= t.terms.Lease):
		// A lock may keep its deadline in the entry, and have a rival clear it away.
		s.lapsed = by
	default:
		s.taken = by
		s.takenInTerm = t.now.time-s.written < t.termOf(s.footprint)/2 &&
			!slices.ContainsFunc(s.call.client.holds, func(h *hold) bool { return h.call == s.call && h.lost })
	}
}

// byInnerRelease reports whether a change is an inner release's, and not that of something that the
// library did much later, with no further call.
func (t *trial) byInnerRelease(ch *change) bool {
	c := ch.call
	return c != nil && c.inner && (c.pending() || ch.sent < c.ended.time+t.terms.Lease/10)
}

func (f *footprint) write(l *lock, ch *change, term, lease time.Duration) {
	i := slices.IndexFunc(f.stakes, func(s *stake) bool { return s.entry == ch.entry })
	if i < 0 {
		i = len(f.stakes)
		f.stakes = append(f.stakes, &stake{footprint: f, entry: ch.entry, created: ch})
		// On an entry that lasts, a client's earlier stakes would pile up.
		others := slices.DeleteFunc(l.stakes[ch.entry], func(s *stake) bool {
			return s.call.client == ch.client && !slices.ContainsFunc(ch.client.holds, func(h *hold) bool { return h.call.footprint == s.footprint })
		})
		l.stakes[ch.entry] = append(others, f.stakes[i])
	}
	s := f.stakes[i]
	s.latest, f.written = ch, ch.at.time
	if term > 0 || ch.effect == history.Renewed {
		s.ttl, f.term = term, history.NearerTerm(lease, f.term, term)
	}
	if f.held {
		f.renewed = true
		return
	}
	// It is a new attempt, so what became of the last no longer matters. A counter's rise is no attempt.
	if f.term == 0 || s.expires() {
		f.started, f.taken, f.lapsed = ch.at.time, nil, nil
	}
}

// grant starts the hold's term, if no write has.
func (f *footprint) grant(at instant) {
	if f.written == 0 {
		f.written, f.started = at.time, at.time
	}
	f.held = true
}

// expiring reports whether a stake with a time to live is still in the store.
func (f *footprint) expiring() bool {
	return slices.ContainsFunc(f.stakes, func(s *stake) bool { return s.expires() })
}

// lapsedBy reports whether the footprint had run out by an instant, as the witness saw or the clock shows.
func (f *footprint) lapsedBy(at instant) bool {
	return f.lapsed != nil && f.lapsed.at.before(at) || f.term > 0 && at.time-f.written > f.term
}

// termOf is how long the store keeps a footprint that is not renewed. A longer one than the lease
// that was asked for is the library's own margin.
func (t *trial) termOf(f *footprint) time.Duration {
	if f.term > 0 {
		return min(f.term, t.terms.Lease)
	}
	return t.terms.Lease
}

// mayHaveRunOut reports whether time alone can have ended a hold by now. A library may stop relying on
// its lock at any time in the second half of its term, unless it promises to renew it.
func (t *trial) mayHaveRunOut(f *footprint) bool {
	switch {
	case !t.terms.Witnessed:
		return false
	case f.lapsed != nil:
		return true
	case t.promises(recipes.Renewing) && f.held, !t.terms.Expiring && f.term == 0:
		return false
	}
	return t.now.time-f.written >= t.termOf(f)/2
}

// freedBy reports whether a release has changed the store in a way that explains why a hold no longer
// keeps others out, and time does not.
func (t *trial) freedBy(h *hold, release *call) bool {
	f := h.footprint()
	if release.lastChange == nil || f.lapsed != nil {
		return false
	}
	return f.takenBy(release) && f.taken.effect != history.Removed && !f.expiring() || !t.mayHaveRunOut(f)
}

func (f *footprint) takenBy(c *call) bool { return f.taken != nil && f.taken.call == c }

func (h *hold) footprint() *footprint { return footprintOf(h.call) }

// owns reports whether a holder has said yes and not no, and the store still has what it put there.
func (t *trial) owns(h *hold) bool {
	f := h.footprint()
	return h.yes.reached() && !h.lost && !h.shaky && f.taken == nil && f.lapsed == nil && (f.expiring() || !t.mayHaveRunOut(f))
}

// inherit has a candidate's new wait go on with the stakes of its previous one, if that has any left.
func (c *call) inherit(previous *call) {
	old := previous.footprint
	if old == nil || len(old.stakes) == 0 {
		return
	}
	f := &footprint{call: c, stakes: old.stakes, written: old.written, started: old.started, term: old.term}
	for _, s := range f.stakes {
		s.footprint = f
	}
	c.footprint, old.stakes = f, nil
}

// termIsUp reports whether a hold that has never been renewed may have come to its natural end.
func (t *trial) termIsUp(h *hold) bool {
	return t.terms.Witnessed && !h.footprint().renewed && t.mayHaveRunOut(h.footprint())
}

// stakeOf returns a client's oldest stake in an entry, on any server, or nil.
func (l *lock) stakeOf(c *client, entry string) (oldest *stake) {
	for id, stakes := range l.stakes {
		for _, s := range stakes {
			if id.name == entry && s.call.client == c && (oldest == nil || s.created.at.before(oldest.created.at)) {
				oldest = s
			}
		}
	}
	return oldest
}
