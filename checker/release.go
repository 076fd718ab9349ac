package checker

import (
	"fmt"
	"slices"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

const release = "release"

// vacated is a release that has returned, and after which no one has a claim to the lock.
type vacated struct {
	release *call
	left    bool // the hold still had a stake in the store
	// ranOut is the change by which a stake that the release had left as it was has since expired.
	ranOut *change
}

// watchRelease finds a holder with no fault on it whose release throws, or leaves the lock taken until
// its term runs out.
func watchRelease(j judge) watcher {
	if !j.terms.Witnessed || !j.timed() {
		return watcher{}
	}
	vacancies := map[*lock]*vacated{}
	return watcher{observe: func(m *moment) {
		v := vacancies[m.lock]
		switch {
		case m.meaning == returned && m.F == history.Release && m.call.owned && !j.touched(m.client, m.hold.call.began):
			if judgeRelease(j, m) {
				vacancies[m.lock] = &vacated{release: m.call, left: len(m.hold.footprint().stakes) > 0}
			}
		case v == nil:
		case m.change != nil && m.client == v.release.client && (m.Effect == history.Deleted || m.Effect == history.Removed):
			delete(vacancies, m.lock) // It has let go after all: in the background, or by a further release.
		case m.change != nil && m.change == v.release.hold.footprint().lapsed && !v.renewed(m.change.entry):
			v.ranOut = m.change
		case m.meaning == granted:
			delete(vacancies, m.lock)
			v.judge(j, m)
		}
	}}
}

// judgeRelease reports a release that has thrown, and says of any other whether the lock should now be free.
func judgeRelease(j judge, m *moment) (vacant bool) {
	h, f := m.hold, m.hold.footprint()
	if !j.sawAll(m.lock, h.call.began) || f.lapsed != nil || f.taken != nil && !f.takenBy(m.call) {
		return false
	}
	j.exercise()
	if m.Type == history.Info && !m.Panic {
		b := j.breach(m, true, func() telling {
			return telling{
				message: fmt.Sprintf("%s's release threw, although it owned the lock (%s)", h.client.name, brief(m.call.failure)),
				last:    "its release fails, with no fault on it: " + brief(m.call.failure),
				holds:   []*hold{h},
			}
		})
		b.mechanism = "release/throws"
		j.report(b)
	}
	return m.Type == history.OK && !m.call.inner && j.exclusive() &&
		!slices.Contains(j.terms.Lacks, recipes.EarlyRelease) && !slices.ContainsFunc(m.lock.holds, (*hold).claims)
}

// renewed reports whether the release gave an entry a new time to live, which is a way to let go of it.
func (v *vacated) renewed(entry entryID) bool {
	return slices.ContainsFunc(v.release.lock.changes, func(ch *change) bool { return ch.call == v.release && ch.entry == entry })
}

// judge looks at how long the next grant took. A waiter may be slow to wake, so the wait is put down to
// the release only if that changed nothing, or if a new acquire had to wait for what it left to expire.
func (v *vacated) judge(j judge, m *moment) {
	h, next := v.release.hold, m.call
	if j.nemesis.anyone.since(h.call.began.time-j.terms.Bound) || !j.sawAll(m.lock, h.call.began) {
		return
	}
	from, long := max(v.release.ended.time, next.began.time), j.termOf(h.footprint())/4
	var waited time.Duration
	switch {
	case v.release.lastChange == nil && v.left:
		waited = j.now.time - from
	case v.ranOut != nil && v.release.ended.before(next.began):
		waited = v.ranOut.at.time - from
	}
	if waited < long {
		return
	}
	b := j.breach(m, true, func() telling {
		return telling{
			message: fmt.Sprintf("%s's release returned, but left the lock taken until its term ran out", h.client.name),
			last:    fmt.Sprintf("granted only %v after %s's release", rounded(j.now.time-v.release.ended.time), h.client.name),
			holds:   []*hold{h},
			calls:   []*call{m.call},
		}
	})
	b.call, b.mechanism = v.release, "release/frees-nothing"
	j.report(b)
}
