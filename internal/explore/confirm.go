package explore

import (
	"context"
	"slices"
	"time"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/scenarios"
)

// apart keeps the runs of one scenario from crowding each other, and from meeting a server's timers in step.
const apart = 70 * time.Millisecond

// recurrence is what came of running one variant of a hit's trial several times.
type recurrence struct {
	hits  []hit // the runs in which the violation came back
	clean int   // those in which it had its chance, and did not
}

// matches reports whether a violation in a rerun is the hit's. Until the hit is confirmed, an id that rests
// on where its fault fell gives way to that of a plainer form.
func (h hit) matches(v checker.Violation) bool {
	return v.Guarantee == h.Guarantee && (v.ID == h.ID || !h.confirmed && h.Inferred())
}

// recurrences runs variants of a hit's trial, each so many times, and looks for its violation. To
// confirm it, that counts only on a quiet machine. Several variants are a choice among them, which can
// do without those that starve.
func (e *Explorer) recurrences(ctx context.Context, h hit, variants []scenarios.Scenario, times int) ([]recurrence, error) {
	var errands []errand
	for _, s := range variants {
		x := errand{trial: h.with(s), suspected: []string{h.Guarantee}, crowd: e.pace.most, faithful: true, convicts: !h.confirmed, optional: len(variants) > 1}
		x.ownDriver = h.outcome.Exited || h.outcome.Hung
		for range times {
			errands = append(errands, x)
			if len(variants) == 1 && x.cohort() == "" {
				x.late += apart
			}
		}
	}
	results := make([]recurrence, len(variants))
	return results, e.tryAll(ctx, errands, func(i int, o runner.Outcome) {
		r := &results[i/times]
		violations := broken(o)
		if !h.confirmed {
			violations = o.Report.Violations
		}
		if v := slices.IndexFunc(violations, h.matches); v >= 0 {
			again := h
			again.trial, again.Violation, again.outcome = errands[i].trial, violations[v], o
			r.hits = append(r.hits, again)
		} else if o.Header != nil && !o.Report.Starved && !o.Report.Strained && (!missed(o) || missed(h.outcome)) {
			r.clean++
		}
	})
}

// confirm sees whether a hit recurs, and in what simplest form, since that gives it its id: with
// fewer faults, or with the fault at an idle moment instead of at a message.
func (e *Explorer) confirm(ctx context.Context, h hit) (*hit, error) {
	variants := append(e.simpler(h), h.scenario)
	if i := h.scenario.OnServers(); h.outcome.Waited > h.scenario.Lease/10 { // That wait may be part of the cause.
		wait := sleep(scenarios.Span{Fixed: h.outcome.Waited.Round(10 * time.Millisecond)})
		h.trial = h.with(h.scenario.WithSteps(slices.Insert(slices.Clone(h.scenario.Steps), i, wait)))
		variants = append(variants, h.scenario)
	}
	// A busy machine can imitate a violation that rests on a time bound once, but hardly twice more.
	const times = 3
	needed := 2
	if h.proved {
		needed = 1
	}
	results, err := e.recurrences(ctx, h, variants, times)
	if err != nil {
		return nil, err
	}
	// A simpler form that is a race must not stand in for one that is sure.
	for _, enough := range []int{times, needed} {
		if i := slices.IndexFunc(results, func(r recurrence) bool { return len(r.hits) >= enough }); i >= 0 {
			results[i].hits[0].steady = enough == times
			return &results[i].hits[0], nil
		}
	}
	if h.proved {
		return &h, nil
	}
	first := results[len(results)-1]
	if first.clean == times {
		return nil, nil
	}
	// It came back once, or some runs starved or missed their fault: that neither convicts nor acquits.
	if results, err = e.recurrences(ctx, h, []scenarios.Scenario{h.scenario}, 2*times); err != nil {
		return nil, err
	}
	hits := append(first.hits, results[0].hits...)
	if len(hits) >= needed {
		return &hits[0], nil
	}
	if (len(hits) > 0 || results[0].clean < times) && e.Output.Known.Lacks(h.Violation) {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.doubt(h.ID + " was suspected, and its reruns neither confirmed nor cleared it")
	}
	return nil, nil
}
