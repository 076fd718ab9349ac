package checker

import (
	"fmt"

	"github.com/lockpick/lockpick/recipes"
)

// watchValidity finds a holder with no fault on it whose lock is no good: it says no at its first
// check, or within half its term, or at any time if the recipe promises to renew it.
func watchValidity(j judge) watcher {
	if !j.terms.Witnessed || !j.timed() {
		return watcher{}
	}
	return watcher{observe: func(m *moment) {
		h := m.hold
		if m.meaning != saidYes && m.meaning != saidNo || !h.kept() || h.call.afterLoss || j.touched(h.client, h.call.began) {
			return
		}
		f := h.footprint()
		lasted, term := j.now.time-f.started, j.termOf(f)
		if m.meaning == saidYes {
			j.exercise()
			if h.yes.time-h.granted.time > term && (f.renewed || h.yes.time-f.started > f.term) {
				j.exercisePromise(recipes.Renewing)
			}
			return
		}
		switch {
		case !h.yes.reached() && h.call.under == nil:
			reportInvalid(j, m, "validity/dead-grant", "says no at its first check")
		case lasted < term/2 && h.call.under == nil:
			reportInvalid(j, m, "validity/lost-early", fmt.Sprintf("says no %v into a term of %v", rounded(lasted), rounded(term)))
		case j.promises(recipes.Renewing):
			reportInvalid(j, m, "validity/not-renewed", fmt.Sprintf("says no after %v, although its lock promises to be renewed", rounded(lasted)))
		}
	}}
}

func reportInvalid(j judge, m *moment, mechanism, what string) {
	h := m.hold
	b := j.breach(m, true, func() telling {
		return telling{
			message: fmt.Sprintf("%s %s and, with no fault on it, %s", h.client.name, j.won(h), what),
			last:    what,
			holds:   []*hold{h},
		}
	})
	b.call, b.mechanism, b.follows = h.call, mechanism, []string{"reentrancy", "ownership"}
	if f := h.footprint(); f.taken != nil {
		b.mechanism = f.taken.mechanism()
		// A slow machine cannot explain a request that took the holder's only key early in its term.
		b.suspect = f.term == 0 || f.expiring() || f.taken.at.time-f.written >= j.termOf(f)/2
	}
	j.report(b)
}
