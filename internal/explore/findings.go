package explore

import (
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/scenarios"
)

// mostLooks is how many trials of one sort are looked into in turn. If none recurs, it is
// one in so many of those that follow.
const mostLooks = 3

// A finding that recurs too seldom is presented again from another hit, of those that are kept for that.
const (
	mostPresentations = 5
	mostSpares        = 20
)

// hit is a trial that seemed to break a guarantee.
type hit struct {
	*trial
	checker.Violation
	outcome   runner.Outcome
	after     time.Duration
	proved    bool // its first history shows it beyond doubt: it rests on no time bound
	confirmed bool
	steady    bool // it came back in every run that was to confirm it
}

// sort is equal for hits that surely have one cause.
func (h hit) sort() string {
	sort := h.ID + " " + h.Guarantee
	for _, s := range h.scenario.Steps {
		if s.IsFault() {
			if sort += " " + s.Do; s.At != nil {
				sort += " " + s.At.Kind + " " + s.At.Name
			}
		}
	}
	return sort
}

// findings turns hits into findings, in the background. The explorer's lock guards it.
type findings struct {
	work *errgroup.Group
	ctx  context.Context

	faultless map[[2]string]string // the id with which a script breaks a guarantee with no fault
	sorts     map[string]*sort
	byID      map[string]*standing
	saved     []result.Violation
	notes     []string
}

// standing is how far the search has got with one id.
type standing struct {
	claimed bool              // it has been confirmed, and no better hit is wanted
	claim   checker.Violation // with which it was
	hits    int
	// What its hits have broken, and the ids that they would have had with no witness.
	guarantees, formerIDs []string
	presented             int
	best                  finding // the one that is saved
	// spares are hits of other sorts that came while it was being presented, in case it recurs too seldom.
	spares map[string]hit
}

func newFindings() findings {
	return findings{faultless: map[[2]string]string{}, sorts: map[string]*sort{}, byID: map[string]*standing{}}
}

func (f *findings) of(id string) *standing {
	if f.byID[id] == nil {
		f.byID[id] = new(standing)
	}
	return f.byID[id]
}

// index is the place of an id among the saved findings, or -1.
func (f *findings) index(id string) int {
	return slices.IndexFunc(f.saved, func(v result.Violation) bool { return v.ID == id })
}

// spare keeps a hit if the finding is still being presented, and reports whether it is.
func (s *standing) spare(h hit) bool {
	if _, has := s.spares[h.sort()]; !has && s.spares != nil && len(s.spares) < mostSpares {
		s.spares[h.sort()] = h
	}
	return s.spares != nil
}

// meet takes note of a violation that has this id.
func (s *standing) meet(v checker.Violation) {
	s.guarantees = slices.Compact(slices.Sorted(slices.Values(append(s.guarantees, v.Guarantee))))
	s.formerIDs = slices.Compact(slices.Sorted(slices.Values(append(s.formerIDs, v.FormerIDs...))))
}

// covers reports whether the finding is confirmed, and a violation of its id would tell no more.
func (s *standing) covers(v checker.Violation) bool { return s.claimed && !v.Outranks(s.claim) }

func (s *standing) found() bool { return s.claimed || s.presented > 0 }

func (f *findings) count() (found int) {
	for _, s := range f.byID {
		if s.found() {
			found++
		}
	}
	return found
}

// sort is the hits that surely have one cause, which are looked into one at a time.
type sort struct {
	id      string // of its finding, once that is known
	count   int
	waiting []hit
	looks   int
	busy    *hit
}

// suspect counts a hit towards its finding, or has it looked into.
func (e *Explorer) suspect(h hit) {
	f := &e.findings
	inScript := [2]string{h.script, h.Guarantee}
	if id := f.faultless[inScript]; id != "" && h.depth > 0 && h.Inferred() {
		f.of(id).hits++
		return
	}
	id := f.of(h.ID)
	id.meet(h.Violation)
	if id.covers(h.Violation) {
		id.hits++
		if h.Guarantee == id.claim.Guarantee {
			id.spare(h)
		}
		return
	}
	if slices.ContainsFunc(broken(h.outcome), func(v checker.Violation) bool { return v.ID == h.ID && v.Outranks(h.Violation) }) {
		return // The same trial has shown more.
	}
	s := f.sorts[h.sort()]
	if s == nil {
		s = new(sort)
		f.sorts[h.sort()] = s
	}
	if s.id != "" {
		f.of(s.id).hits++
		return
	}
	if s.count++; s.looks+len(s.waiting) < mostLooks || len(s.waiting) == 0 && (h.proved || s.count%mostLooks == 0) {
		s.waiting = append(s.waiting, h)
		e.lookNext(s)
	}
}

func (e *Explorer) lookNext(s *sort) {
	if s.busy != nil || len(s.waiting) == 0 {
		return
	}
	h := s.waiting[0]
	s.busy, s.waiting = &h, s.waiting[1:]
	s.looks++
	e.findings.work.Go(func() error {
		confirmed, err := e.confirm(e.findings.ctx, h)
		if err != nil {
			return err
		}
		if !e.claim(s, h, confirmed) {
			return nil
		}
		return e.present(e.findings.ctx, *confirmed)
	})
}

// claim takes in what looking into a hit showed, and reports whether that is a new finding.
func (e *Explorer) claim(s *sort, h hit, confirmed *hit) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	f := &e.findings
	if s.busy = nil; confirmed == nil {
		if note := h.ID + " was suspected, and did not recur"; len(s.waiting) == 0 && !slices.Contains(f.notes, note) {
			f.notes = append(f.notes, note)
		}
		e.lookNext(s)
		return false
	}
	id := f.of(confirmed.ID)
	id.hits += s.count
	s.count, s.waiting = 0, nil
	covered := id.covers(confirmed.Violation)
	if covered && confirmed.steady && confirmed.Guarantee == id.claim.Guarantee && id.spare(*confirmed) {
		return false
	}
	s.id = confirmed.ID
	if !slices.ContainsFunc(confirmed.scenario.Steps, scenarios.Step.IsFault) {
		f.faultless[[2]string{h.script, h.Guarantee}] = confirmed.ID
	}
	if covered || id.presented > 0 && !confirmed.steady {
		return false
	}
	if e.Confirmed != nil && !id.found() {
		e.Confirmed(confirmed.ID, h.after)
	}
	id.claimed, id.claim, id.spares = true, confirmed.Violation, map[string]hit{}
	// One that is less sure may yet be dismissed, so the search goes on until it is saved.
	if e.FailFast && e.Output.Known.Lacks(confirmed.Violation) && (confirmed.proved || confirmed.steady) {
		e.stop(errFound)
	}
	return true
}

// busy lists the hits that are being looked into.
func (f *findings) busy() (hits []hit) {
	for _, key := range slices.Sorted(maps.Keys(f.sorts)) {
		if h := f.sorts[key].busy; h != nil {
			hits = append(hits, *h)
		}
	}
	return hits
}

// unsettled lists the hits that were still being looked into when the search was interrupted.
func (f *findings) unsettled() (suspects []checker.Violation) {
	for _, h := range f.busy() {
		if !f.of(h.ID).found() && !slices.ContainsFunc(suspects, func(v checker.Violation) bool { return v.ID == h.ID }) {
			suspects = append(suspects, h.Violation)
		}
	}
	return suspects
}

// reopen gives the hits that were passed over for a finding their chance.
func (e *Explorer) reopen(id *standing) {
	id.claimed, id.hits = false, id.hits-len(id.spares)
	for _, sort := range slices.Sorted(maps.Keys(id.spares)) {
		e.suspect(id.spares[sort])
	}
	id.spares = nil
}

// keep saves a finding unless it has one of that id that tells as much and recurs as often, and reports whether it did.
// One that recurs too seldom leaves its id open, a few times, for a hit that does better.
func (e *Explorer) keep(v result.Violation, found finding) bool {
	f, id := &e.findings, e.findings.of(v.ID)
	if id.presented++; !found.reliable() && id.presented < mostPresentations {
		e.reopen(id)
	} else {
		id.spares = nil
	}
	i := f.index(v.ID)
	switch {
	case i < 0:
		f.saved = append(f.saved, v)
	case v.Outranks(f.saved[i].Violation) && found.reliable() && found.replays > 0,
		v.Recurred > f.saved[i].Recurred && (!f.saved[i].Outranks(v.Violation) || !id.best.reliable()):
		v.FoundAfter = f.saved[i].FoundAfter
		f.saved[i] = v
	default:
		return false
	}
	id.best = found
	return true
}
