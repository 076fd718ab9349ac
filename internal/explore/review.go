package explore

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/scenarios"
)

// review goes over the new findings once the machine is quiet, as it is for a user's replay. A crowd of
// trials opens gaps that a lone one does not have, and so makes a race look sure.
func (e *Explorer) review(ctx context.Context) error {
	var found []finding
	for _, v := range e.findings.saved { // Nothing else is at work by now.
		if f := e.findings.of(v.ID).best; !v.Known && !f.small.outcome.Exited {
			found = append(found, f)
		}
	}
	work, working := errgroup.WithContext(ctx)
	for i, f := range found {
		if f.crowded {
			work.Go(func() (err error) {
				if err = wait.For(working, time.Duration(i*f.replays)*apart); err == nil {
					found[i], err = e.replay(working, f)
				}
				return err
			})
		}
	}
	if err := work.Wait(); err != nil {
		return err
	}
	for _, f := range found {
		if err := e.mend(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

// mend tries to make a race sure. A pause stands in for the gap that it needs, and each cut must
// prove itself in replays of its own.
func (e *Explorer) mend(ctx context.Context, f finding) error {
	if f.reliable() {
		return e.revise(f)
	}
	sure := func(variant hit) (bool, error) {
		r, err := e.replay(ctx, finding{small: variant})
		return err == nil && r.recurred == r.replays, err
	}
	paused, _, err := e.choose(ctx, f.first, withPauses(f.first.scenario), sure)
	if paused == nil {
		return cmp.Or(e.revise(f), err)
	}
	// A fault that was only a way to lose time has given another finding a second id.
	anyID := *paused
	anyID.confirmed = false
	bare, _, err := e.choose(ctx, anyID, e.withoutEachFault(paused.scenario), sure)
	if bare != nil && e.merge(f.small.ID, bare.ID) {
		return nil
	}
	better := finding{first: f.first}
	if err == nil {
		better.small, err = e.shrink(ctx, *paused, sure)
	}
	if err == nil {
		better, err = e.replay(ctx, better) // The replays that chose it would flatter it.
	}
	if better.recurred > f.recurred {
		f = better
	}
	return cmp.Or(e.revise(f), err)
}

// withPauses lists a scenario with a pause after each of its calls in turn, and as it is.
func withPauses(s scenarios.Scenario) (variants []scenarios.Scenario) {
	for i, step := range s.Steps {
		if isCall(step) {
			variants = append(variants, s.WithSteps(slices.Insert(slices.Clone(s.Steps), i+1, sleep(leases(0.4)))))
		}
	}
	return append(variants, s)
}

// merge counts one finding towards another. That must be a new one: the id that goes may have stood
// for a second mistake too, which an accepted finding would then hide.
func (e *Explorer) merge(id, into string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	f := &e.findings
	if i := f.index(into); id == into || i < 0 || f.saved[i].Known {
		return false
	}
	f.of(into).hits += f.of(id).hits
	f.saved = slices.DeleteFunc(f.saved, func(v result.Violation) bool { return v.ID == id })
	f.notes = append(f.notes, id+" needs no fault of its own, and counts as "+into)
	delete(f.byID, id)
	return true
}

// revise replaces a saved finding that has changed, for better or worse.
func (e *Explorer) revise(f finding) error {
	e.mu.Lock()
	old, i := e.findings.of(f.small.ID).best, e.findings.index(f.small.ID)
	same := f.small.trial == old.small.trial && (f.recurred == old.recurred || f.reliable() && old.reliable())
	if e.findings.saved[i].Recurred = f.recurred; !same {
		f.small.after = time.Duration(e.findings.saved[i].FoundAfter * float64(time.Second))
		e.findings.saved = slices.Delete(e.findings.saved, i, i+1)
	}
	e.mu.Unlock()
	if same {
		return nil
	}
	return e.save(f)
}
