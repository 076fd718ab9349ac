package explore

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/scenarios"
)

// finding is a confirmed hit, the form to which it was shrunk, and how often that showed it again.
type finding struct {
	first, small      hit
	recurred, replays int
	clean             int  // the replays in which it had its chance, and did not recur
	crowded           bool // other trials ran beside its replays
}

func (f finding) reliable() bool { return f.recurred*10 >= f.replays*9 }

// present shrinks a hit, sees how often it recurs, and saves it. If it is interrupted, it saves what it has.
func (e *Explorer) present(ctx context.Context, h hit) (err error) {
	h.confirmed = true
	f := finding{first: h}
	if f.small, err = e.shrink(ctx, h, func(hit) (bool, error) { return true, nil }); err == nil {
		f, err = e.replay(ctx, f)
	}
	return cmp.Or(e.save(f), err)
}

func (e *Explorer) replay(ctx context.Context, f finding) (finding, error) {
	const replays = 10
	before := e.Status().Trials
	results, err := e.recurrences(ctx, f.small, []scenarios.Scenario{f.small.scenario}, replays)
	if err == nil {
		f.clean = results[0].clean
		f.recurred, f.replays, f.crowded = len(results[0].hits), replays, e.Status().Trials-before > 2*replays
	}
	return f, err
}

func (e *Explorer) save(f finding) error {
	h := f.small
	if f.replays > 0 && f.recurred == 0 && !h.proved {
		e.dismiss(f)
		return nil
	}
	v := result.Violation{
		Violation: h.Violation, Known: !e.Output.Known.Lacks(h.Violation), FoundAfter: result.Seconds(h.after), Recurred: f.recurred, Replays: f.replays,
	}
	job := e.job
	job.Scenario = h.scenario
	job.Scenario.Name, job.Scenario.About = result.NameOf(h.ID), h.Message
	if err := e.Output.Folder.SaveFinding(&v, job.Replay(), h.outcome.Events); err != nil {
		return fmt.Errorf("save a finding: %w", err)
	}
	v.Command = job.ReplayCommand(v.Replay)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.FailFast && !v.Known {
		e.stop(errFound)
	}
	if e.keep(v, f) && e.Found != nil {
		e.Found(v)
	}
	return nil
}

// dismiss gives up a finding that rests on timing, and that none of its replays has shown. Later hits
// that would have counted towards it are looked into afresh.
func (e *Explorer) dismiss(f finding) {
	e.mu.Lock()
	defer e.mu.Unlock()
	all, id := &e.findings, f.small.ID
	if all.index(id) < 0 {
		maps.DeleteFunc(all.faultless, func(_ [2]string, of string) bool { return of == id })
		maps.DeleteFunc(all.sorts, func(_ string, s *sort) bool { return s.id == id })
		all.of(id).presented = 0
		e.reopen(all.of(id))
	} else {
		all.of(id).spares = nil // An earlier form of it stands.
	}
	if 2*f.clean >= f.replays {
		all.notes = append(all.notes, id+" rests on timing, and recurred in none of its replays")
	} else if all.index(id) < 0 {
		e.doubt(id + " recurred at first, and then too few of its replays could show it")
	}
}
