package explore

import (
	"context"
	"fmt"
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

// hit is a trial that seemed to break a guarantee.
type hit struct {
	*trial
	checker.Violation
	outcome runner.Outcome
	after   time.Duration
	proved  bool // its first history shows it beyond doubt: it rests on no time bound
}

// sort is equal for hits that surely have one cause.
func (h hit) sort() string {
	sort := h.ID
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
	claimed   map[string]bool // the ids that have been confirmed
	hits      map[string]int  // by id
	presented map[string]int  // by id
	saved     []result.Violation
	notes     []string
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
	if f.sorts == nil {
		f.presented = map[string]int{}
		f.faultless, f.sorts, f.claimed, f.hits = map[[2]string]string{}, map[string]*sort{}, map[string]bool{}, map[string]int{}
	}
	inScript := [2]string{h.script, h.Guarantee}
	if id := f.faultless[inScript]; id != "" && h.depth > 0 {
		f.hits[id]++
		return
	}
	if f.claimed[h.ID] {
		f.hits[h.ID]++
		return
	}
	s := f.sorts[h.sort()]
	if s == nil {
		s = new(sort)
		f.sorts[h.sort()] = s
	}
	if s.id != "" {
		f.hits[s.id]++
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
	id := confirmed.ID
	s.id, s.waiting = id, nil
	f.hits[id] += s.count
	if !slices.ContainsFunc(confirmed.scenario.Steps, scenarios.Step.IsFault) {
		f.faultless[[2]string{h.script, h.Guarantee}] = id
	}
	if f.claimed[id] {
		return false
	}
	f.claimed[id] = true
	if e.Confirmed != nil && f.presented[id] == 0 {
		e.Confirmed(id, h.after)
	}
	// A fault that kills the driver takes hundreds of other trials with it, each time.
	if e.Output.Known.Lacks(confirmed.Violation) && (e.FailFast || confirmed.outcome.Exited) {
		e.stop(errFound)
	}
	return true
}

// unsettled lists the hits that were still being looked into when the search was interrupted.
func (f *findings) unsettled() (suspects []checker.Violation) {
	for _, key := range slices.Sorted(maps.Keys(f.sorts)) {
		if h := f.sorts[key].busy; h != nil && !f.claimed[h.ID] && f.presented[h.ID] == 0 && !slices.ContainsFunc(suspects, func(v checker.Violation) bool { return v.ID == h.ID }) {
			suspects = append(suspects, h.Violation)
		}
	}
	return suspects
}

// recurrences runs variants of a hit's trial, each so many times, and returns for each the runs in
// which a violation that fits came back.
func (e *Explorer) recurrences(ctx context.Context, h hit, variants []scenarios.Scenario, times int, fits func(checker.Violation) bool) ([][]hit, error) {
	var errands []errand
	for _, s := range variants {
		x := errand{trial: h.with(s), suspected: []string{h.Guarantee}, crowd: e.pace.most}
		if h.outcome.Exited {
			x.crowd = 1
		}
		errands = append(errands, slices.Repeat([]errand{x}, times)...)
	}
	hits := make([][]hit, len(variants))
	return hits, e.tryAll(ctx, errands, func(i int, o runner.Outcome) {
		if v := slices.IndexFunc(o.Report.Violations, fits); v >= 0 {
			hits[i/times] = append(hits[i/times], hit{errands[i].trial, o.Report.Violations[v], o, h.after, h.proved})
		}
	})
}

// confirm sees whether a hit recurs, and in what simplest form, since that gives it its id: with
// fewer faults, or with the fault at an idle moment instead of at a message.
func (e *Explorer) confirm(ctx context.Context, h hit) (*hit, error) {
	variants := append(e.simpler(h.trial), h.scenario)
	// A busy machine can imitate a violation that rests on a time bound once, but hardly twice more.
	times, needed := 3, 2
	if h.proved {
		times, needed = 2, 1
	}
	hits, err := e.recurrences(ctx, h, variants, times, func(v checker.Violation) bool { return v.Guarantee == h.Guarantee })
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(hits, func(runs []hit) bool { return len(runs) >= needed }); i >= 0 {
		return &hits[i][0], nil
	}
	if h.proved {
		return &h, nil
	}
	return nil, nil
}

// present shrinks a finding, sees how often it recurs, and saves it. If it is interrupted, it saves
// what it has.
func (e *Explorer) present(ctx context.Context, h hit) error {
	replays := 10
	if h.outcome.Exited {
		replays = 3 // Each runs alone.
	}
	h, err := e.shrink(ctx, h)
	v := result.Violation{Known: !e.Output.Known.Lacks(h.Violation), FoundAfter: result.Seconds(h.after)}
	if err == nil {
		var hits [][]hit
		if hits, err = e.recurrences(ctx, h, []scenarios.Scenario{h.scenario}, replays, h.same); err == nil {
			v.Recurred, v.Replays = len(hits[0]), replays
		}
	}
	if v.Replays > 0 && v.Recurred == 0 && !h.proved {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.findings.claimed, h.ID)
		e.doubt(h.ID + " recurred at first, and then in none of its replays")
		return nil
	}
	v.Violation = h.Violation
	job := e.job
	job.Scenario = h.scenario
	job.Scenario.Name, job.Scenario.About = result.NameOf(h.ID), h.Message
	if failure := e.Output.Folder.SaveFinding(&v, job.Replay(), h.outcome.Events); failure != nil {
		return fmt.Errorf("save a finding: %w", failure)
	}
	v.Command = job.ReplayCommand(v.Replay)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.findings.keep(v) && e.Found != nil {
		e.Found(v)
	}
	return err
}

// keep saves a finding unless it has one of that id that recurs as often, and reports whether it did.
// One that recurs too seldom leaves its id open, a few times, for a hit that does better.
func (f *findings) keep(v result.Violation) bool {
	if f.presented[v.ID]++; v.Recurred*10 < v.Replays*9 && f.presented[v.ID] < mostLooks {
		delete(f.claimed, v.ID)
	}
	i := slices.IndexFunc(f.saved, func(old result.Violation) bool { return old.ID == v.ID })
	switch {
	case i < 0:
		f.saved = append(f.saved, v)
	case v.Recurred > f.saved[i].Recurred:
		v.FoundAfter = f.saved[i].FoundAfter
		f.saved[i] = v
	default:
		return false
	}
	return true
}

func (h hit) same(v checker.Violation) bool { return v.ID == h.ID }
