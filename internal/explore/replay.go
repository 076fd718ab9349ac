package explore

import (
	"cmp"
	"context"
	"fmt"

	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/scenarios"
)

// finding is a confirmed hit, the form to which it was shrunk, and how often that showed it again.
type finding struct {
	first, small      hit
	recurred, replays int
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
		f.recurred, f.replays, f.crowded = len(results[0].hits), replays, e.Status().Trials-before > 2*replays
	}
	return f, err
}

func (e *Explorer) save(f finding) error {
	h := f.small
	if f.replays > 0 && f.recurred == 0 && !h.proved {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.reopen(e.findings.of(h.ID))
		e.findings.notes = append(e.findings.notes, h.ID+" rests on timing, and recurred in none of its replays")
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
	if e.keep(v, f) && e.Found != nil {
		e.Found(v)
	}
	return nil
}
