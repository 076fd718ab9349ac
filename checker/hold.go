package checker

import (
	"slices"

	"github.com/lockpick/lockpick/history"
)

// hold lasts from a grant to the invocation of the last check that said yes. Without a yes it is
// only a claim, and proves nothing.
type hold struct {
	use
	call    *call // the acquire that began it
	granted instant
	asked   instant // the latest check
	yes     instant
	token   int64
	session int
	excuses []*fault
	diary   diary // the client's, at the last yes

	depth     int  // acquires whose release has not been invoked
	asks      int  // checks of it that await an answer
	lost      bool // a check said no
	shaky     bool // a release failed, so the depth is a guess
	overtaken bool // a rival's taking it over has been reported
	dropped   bool // the client is done with it

	pinning
}

// claims reports whether others may have to wait for this hold.
func (h *hold) claims() bool { return !h.lost && !h.dropped && (h.depth > 0 || !h.shaky) }

// kept reports whether the client surely has not asked to let go.
func (h *hold) kept() bool { return h.depth > 0 && !h.shaky && !h.dropped }

// final reports whether no later event can extend the hold.
func (h *hold) final() bool { return h.lost || h.dropped && h.asks == 0 }

func (h *hold) excusedAt(at instant) bool {
	return slices.ContainsFunc(h.excuses, func(f *fault) bool { return f.covers(at) })
}

// outlived reports whether an excuse of the hold had run out.
func (h *hold) outlived(at instant) bool {
	return slices.ContainsFunc(h.excuses, func(f *fault) bool { return f.lapsedBy(at) })
}

func (h *hold) excuse(faults ...*fault) {
	for _, f := range faults {
		if h.session <= f.session && !slices.Contains(h.excuses, f) {
			h.excuses = append(h.excuses, f)
		}
	}
}

func (h *hold) drop() {
	h.dropped = true
	h.client.holds = without(h.client.holds, h)
	h.lock.holds = without(h.lock.holds, h)
}

func (t *trial) grant(m *moment) *hold {
	call := m.call
	if call.hold != nil { // it was lost while this acquire waited
		call.hold.drop()
		call.hold = nil
	}
	h := &hold{use: call.use, call: call, granted: t.now, token: m.Token, session: m.Session, depth: 1}
	h.excuse(h.client.excuses...)
	if call.under != nil { // a downgrade stands on the write's grant, and falls with it
		h.excuse(call.under.excuses...)
	}
	h.client.holds = append(h.client.holds, h)
	h.lock.holds = append(h.lock.holds, h)
	t.anyGrant = true
	if t.terms.Witnessed {
		h.footprint().grant(t.now)
	}
	t.unjudged.add(h)
	return h
}

func (t *trial) released(h *hold, release *call) {
	h.shaky = h.shaky || release.outcome != history.OK
	if h.depth > 0 {
		return
	}
	if t.unchecked && release.outcome == history.OK {
		t.confirm(h, release.invoked)
	}
	// With no checks, a release that surely failed leaves the hold for a later one to confirm.
	if !t.unchecked || release.outcome != history.Fail {
		h.drop()
	}
}

// confirm extends a hold to the instant at which its client was asked.
func (t *trial) confirm(h *hold, asked instant) {
	if !h.yes.reached() {
		t.worked(h.call, h.granted)
	}
	h.yes, h.diary = asked, h.client.diary
	if h.skipped != 0 && h.skipped < asked.pos {
		t.doubt("a hold was confirmed too late to be compared with all that were granted meanwhile")
	}
}
