package checker

import (
	"fmt"
	"slices"

	"github.com/lockpick/lockpick/history"
)

// title is what is known of who may free one lock.
type title struct {
	// meddled maps holds to the first release that a non-holder made during them.
	meddled map[*hold]*call
	// shared is set once the lock has had too many holders with no such release to blame. From
	// then on a second grant says nothing about releases.
	shared bool
	// strangers are the latest releases by non-holders. With a witness, one meddles only by a change.
	strangers []*call
}

// watchOwnership finds a release by a non-holder after which the lock is granted over its holder.
func watchOwnership(j judge) watcher {
	if !j.timed() {
		return watcher{}
	}
	titles := table[*lock, title]{}
	return watcher{observe: func(m *moment) {
		if m.lock == nil || m.meaning == nothing && m.change == nil {
			return
		}
		switch t := titles.of(m.lock); {
		case t.shared:
		case m.meaning == invoked && m.F == history.Release && !entitled(j, m):
			t.strangerReleases(j, m.call)
		case m.change != nil:
			if !m.change.tidy && slices.Contains(t.strangers, m.change.call) {
				t.meddle(m.change.call)
			}
		case m.meaning == saidNo && j.terms.Witnessed:
			t.noticed(j, m)
		case m.meaning == granted:
			t.grant(j, m)
		case m.meaning == saidYes && t.meddled[m.hold] == nil && !m.hold.excusedAt(m.hold.yes):
			t.shared = superseded(j, m.hold, m.hold.yes)
		}
	}}
}

// entitled reports whether a release comes from a holder, as far as anyone can tell.
func entitled(j judge, m *moment) bool {
	h := m.hold
	if h == nil {
		return j.election() // it resigns a candidacy
	}
	return !h.lost && (!j.touched(h.client, h.granted) || !superseded(j, h, j.now))
}

// superseded reports whether a hold's permit had been granted to another before an instant.
func superseded(j judge, h *hold, by instant) bool {
	var rivals int
	var later bool
	for _, o := range h.lock.holds {
		if o.conflicts(h.use) && o.kept() && !o.lost && o.granted.before(by) && !o.excusedAt(o.granted) {
			rivals, later = rivals+1, later || h.granted.before(o.granted)
		}
	}
	return later && rivals >= j.terms.Permits
}

func (t *title) strangerReleases(j judge, release *call) {
	if slices.ContainsFunc(release.lock.holds, func(h *hold) bool { return h.client != release.client && !h.lost && j.undisturbed(h) }) {
		j.exercise()
	}
	if j.terms.Witnessed {
		t.strangers = recent(t.strangers, release, callsKept)
	} else {
		t.meddle(release)
	}
}

func (t *title) meddle(release *call) {
	meddled := map[*hold]*call{} // built anew, to forget the holds that are over
	for _, h := range release.lock.holds {
		switch {
		case t.culprit(h) != nil && !h.footprint().takenBy(release):
			meddled[h] = t.culprit(h)
		case h.client != release.client && !h.lost:
			meddled[h] = release
		}
	}
	t.meddled = meddled
}

// culprit returns the release that may have freed a hold. One that surely failed did not.
func (t *title) culprit(h *hold) *call {
	if release := t.meddled[h]; release != nil && release.outcome != history.Fail {
		return release
	}
	return nil
}

// robber returns the release that has freed a hold, as far as the history can show.
func (t *title) robber(j judge, h *hold) *call {
	if release := t.culprit(h); release != nil && (!j.terms.Witnessed || j.freedBy(h, release)) {
		return release
	}
	return nil
}

// noticed sees whether a holder that says no has had its stake taken by a stranger's release.
func (t *title) noticed(j judge, m *moment) {
	h := m.hold
	if release := t.robber(j, h); release != nil && j.undisturbed(h) && h.footprint().takenBy(release) {
		reportRobbery(j, m, h, release, "", "says it no longer holds, although it has not released")
	}
}

func (t *title) grant(j judge, m *moment) {
	// A holder that notices the theft and says no has been robbed all the same.
	rivals := filter(m.lock.holds, func(o *hold) bool {
		return o.conflicts(m.hold.use) && j.undisturbed(o) && (t.robber(j, o) != nil || !o.lost && !j.mayHaveRunOut(o.footprint()))
	})
	if len(rivals) < j.terms.Permits {
		return
	}
	i := slices.IndexFunc(rivals, func(o *hold) bool { return t.robber(j, o) != nil })
	if i < 0 {
		t.shared = j.current(m.hold, j.now)
		return
	}
	robbed, release := rivals[i], t.robber(j, rivals[i])
	if j.current(m.hold, release.began) {
		reportRobbery(j, m, robbed, release, " for "+m.client.name, fmt.Sprintf("granted, although %s has not released", robbed.client.name))
	}
}

func reportRobbery(j judge, m *moment, robbed *hold, release *call, forWhom, last string) {
	b := j.breach(m, false, func() telling {
		return telling{
			message: fmt.Sprintf("a release by %s, which did not hold, freed %s's lock%s", release.client.name, robbed.client.name, forWhom),
			last:    last,
			holds:   []*hold{robbed},
			calls:   []*call{m.call},
		}
	})
	b.call, b.mechanism = release, robbed.blame(release)
	j.report(b)
}
