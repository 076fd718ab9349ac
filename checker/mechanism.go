package checker

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lockpick/lockpick/history"
)

// A mechanism is how a violation came about, as the witness shows it, and with the recipe's name it is the
// violation's ID. One bug has the same mechanism whichever fault sets it off, and whichever guarantee it
// happens to break first. So each is named for what the library did, under the guarantee that this threatens.

// The mechanisms that go by where a fault fell, for want of a change that explains the violation.
const (
	heldPastLease     = "exclusion/held-past-lease"
	staleGrant        = "exclusion/stale-grant"
	grantedAfterFault = "exclusion/granted-after-fault"
	lostWithServers   = "exclusion/lost-with-servers"
	unansweredCreate  = "orphan/left-by-unanswered-create"
	stallsAfterFault  = "progress/stalls-after-fault"
)

// Inferred reports whether the violation's ID rests on where a fault fell. If it also comes about with
// no fault, or a plainer one, that gives the better ID.
func (v Violation) Inferred() bool {
	return slices.ContainsFunc([]string{heldPastLease, staleGrant, grantedAfterFault, lostWithServers, unansweredCreate, stallsAfterFault},
		func(mechanism string) bool { return strings.HasSuffix(v.ID, mechanism) })
}

// followsOverlap is for the harm that two holders at once go on to do.
var followsOverlap = []string{"notice", "exclusion"}

// mechanismOfOverlap says why holds that should have excluded each other did not.
func (t *trial) mechanismOfOverlap(b *breach, holds ...*hold) string {
	for _, h := range holds {
		if taken := h.footprint().taken; taken != nil && taken.at.before(b.at) {
			return taken.mechanism()
		}
	}
	if slices.ContainsFunc(holds, func(h *hold) bool { return h.call.afterLoss }) {
		return "exclusion/reentered-after-loss"
	}
	// The library has given the hold up and deleted its node, but the holder has not been told.
	if !t.terms.Expiring && slices.ContainsFunc(holds, func(h *hold) bool {
		givenUp := h.footprint().givenUp
		return givenUp != nil && givenUp.at.before(b.at) && givenUp.at.before(h.yes)
	}) {
		return heldPastLease
	}
	fault := blame(b).fault
	var victim, lapsed *hold
	for _, h := range slices.Backward(holds) {
		if fault != nil && fault.victim == h.client {
			victim = h
		}
		// Only a store of expiring keys shows every lapse as it happens.
		if t.terms.Expiring && h.footprint().lapsedBy(b.at) {
			lapsed = h
		}
	}
	switch {
	case lapsed != nil && lapsed != victim:
		return heldPastLease // It ran out with no fault aimed at it.
	case fault != nil && fault.victim == nil:
		return lostWithServers
	case victim == nil:
		return grantedBesideHolder
	case t.terms.Expiring && lapsed == nil && victim.granted.before(fault.fired):
		return grantedBesideHolder // The fault cost it nothing.
	case victim.granted.before(fault.fired):
		return heldPastLease
	}
	return t.mechanismOfBadGrant(victim, fault, lapsed != nil)
}

// mechanismOfBadGrant is for a hold whose acquire met the fault.
func (t *trial) mechanismOfBadGrant(h *hold, f *fault, lapsed bool) string {
	// A grant was wrong from the start if its key never ran out or, where lapses do not show, if the client
	// had heard from the store since the fault.
	wrongFromTheStart := !lapsed
	if !t.terms.Expiring {
		wrongFromTheStart = h.call.lastAsked > f.fired.time
	}
	switch {
	case wrongFromTheStart:
		return grantedAfterFault
	case h.outlived(h.yes) || h.yes.time-h.granted.time > t.grantedLease():
		return heldPastLease
	}
	return staleGrant // It does notice a loss, but counts its lease from too late a moment.
}

const grantedBesideHolder = "exclusion/granted-beside-holder"

const freedByInnerRelease = "reentrancy/freed-by-inner-release"

// mechanism names the request that took a holder's stake.
func (ch *change) mechanism() string {
	if c := ch.call; c != nil && c.f == history.Acquire && footprintOf(c).held && footprintOf(c).lapsed != nil {
		return heldPastLease // It is the renewal of a hold that is over.
	}
	if c := ch.call; c != nil && c.inner && c.hold.footprint().taken == ch {
		return freedByInnerRelease
	}
	request := slug(ch.op)
	if ch.script {
		request = "script"
	}
	if ch.effect == history.Replaced {
		return "exclusion/overwritten-by-" + request
	}
	return "ownership/freed-by-" + request
}

// mechanismOfLeftover says why a stake, which is nil if the witness did not see it made, is still there.
func (t *trial) mechanismOfLeftover(s *stake) string {
	switch {
	case t.terms.Expiring && s != nil && s.expires():
		return "orphan/kept-alive"
	case t.terms.Expiring:
		return "orphan/never-expires"
	case s == nil || !s.created.answered && !t.terms.Generated:
		return unansweredCreate
	case s.held || s.call.f != history.Acquire:
		return "orphan/left-by-release"
	}
	return "orphan/left-by-failed-acquire"
}

// inTheWay returns a stake that a fault has left behind, and that would explain a wait, or nil.
func (t *trial) inTheWay(b *breach) *stake {
	f := blame(b).fault
	if f == nil || f.victim == nil {
		return nil
	}
	for _, c := range slices.Backward(f.victim.calls) {
		if c.f != history.Acquire || c.footprint == nil {
			continue
		}
		for _, s := range c.footprint.stakes {
			// On a store with sessions, it has created a second node in place of one that it never heard of.
			doubled := slices.ContainsFunc(s.stakes, func(o *stake) bool {
				return s.created.at.before(o.created.at) && path.Dir(o.entry.name) == path.Dir(s.entry.name)
			})
			if t.terms.Expiring && !s.expires() && s.latest == c.lastChange || !t.terms.Expiring && !s.created.answered && doubled {
				return s
			}
		}
		break
	}
	return nil
}

// unansweredRemoval reports whether the last thing that an acquire did was to take something out of the
// store, such as a permit, without its client's knowing.
func unansweredRemoval(c *call) bool {
	return c != nil && c.f == history.Acquire && c.lastChange != nil && !c.lastChange.answered &&
		(c.lastChange.effect == history.Removed || c.lastChange.effect == history.Deleted)
}

var notLetters = regexp.MustCompile(`[^a-z]+`)

// slug makes a part of an ID of the first few words of a text, and some more.
func slug(text string, more ...string) string {
	const mostWords = 8
	words := strings.Fields(notLetters.ReplaceAllString(strings.ToLower(text), " "))
	return strings.Join(append(words[:min(len(words), mostWords)], more...), "-")
}

// blame puts the end of a hold down to a release, even one that took none of its stakes, as one that
// hands out a further permit does. It returns the mechanism.
func (h *hold) blame(release *call) string {
	f := h.footprint()
	if f.taken == nil {
		f.taken = release.lastChange
	}
	if f.taken == nil {
		return freedByInnerRelease // No other is blamed without a change.
	}
	return f.taken.mechanism()
}
