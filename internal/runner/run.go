package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

const (
	maxAttempts = 4
	// acquittal is how many clean attempts it takes to drop a suspicion that arose on a quiet machine.
	acquittal = 2
)

// Run runs one job until its verdict can be believed, and saves the last attempt. A run that the
// context cuts short is returned and saved too, with the context's error.
func (r *Runner) Run(ctx context.Context, job Job, out Output) (result.Run, error) {
	dir, err := out.Folder.Subfolder(job.Scenario.Name + "-" + job.Recipe.Name)
	if err != nil {
		return result.Run{}, err
	}
	replay := filepath.Join(dir, result.ReplayFile)
	if err := os.WriteFile(replay, scenarios.Marshal(job.Replay()), 0o644); err != nil {
		return result.Run{}, err
	}
	t := &trial{Job: job, dir: dir, known: out.Known}
	err = r.settle(ctx, t)
	if t.header == nil || err != nil && ctx.Err() == nil {
		return result.Run{}, fmt.Errorf("%s with %s: %w", job.Scenario.Name, job.Recipe.Name, err)
	}
	run := result.NewRun(t.header, t.report, filepath.Join(dir, result.HistoryFile), out.Known)
	run.Expected, run.Trials, run.Seconds, run.Notes = job.Expect, t.attempts, result.Seconds(t.took), t.notes
	run.Measures = t.measures
	job.describe(&run.Settings)
	for i := range run.Violations {
		v := &run.Violations[i]
		v.Replay, v.Command, v.FoundAfter = replay, job.ReplayCommand(replay), result.Seconds(time.Since(r.began))
	}
	return run, errors.Join(err, out.Folder.SaveRun(dir, run))
}

// settle makes attempts at a trial until another would add nothing.
func (r *Runner) settle(ctx context.Context, t *trial) error {
	var err error
	if t.cluster, err = r.cluster(ctx, t.Job); err != nil {
		return err
	}
	weight, owed := int64(1), 0
	if t.solitary() {
		weight = r.parallel
	}
	for {
		if err := r.room.Acquire(ctx, weight); err != nil {
			return err
		}
		if t.solitary() {
			r.Progress.Printf("running %s with %s", t.Scenario.Name, t.Recipe.Name)
		}
		t.alone = weight == r.parallel
		err := t.attempt(ctx)
		r.room.Release(weight)
		if errors.Is(err, recipes.ErrPanic) && t.Recipe.Process != nil {
			switch {
			case t.alone && !t.report.Unfinished && t.report.Verdict == checker.Fail:
				r.deaths.explain(t.Recipe.Name)
				return nil
			case !t.alone:
				r.deaths.note(t.Recipe.Name, err)
				r.Progress.Printf("repeating %s with %s alone: the driver exited", t.Scenario.Name, t.Recipe.Name)
				weight = r.parallel
				continue
			}
		}
		if err != nil || t.proved() {
			return err
		}
		var why string
		switch owed--; {
		case t.report.Starved:
			weight, why = min(r.parallel, weight*8), strings.Join(t.report.Doubts, "; ")
			owed++
		case len(t.report.Suspects) > 0:
			owed, why = acquittal, t.report.Suspects[0].Guarantee+" counts only if it recurs"
		case owed > 0:
			why = "what was suspected did not recur"
		default:
			if len(t.suspected) > 0 {
				t.notes = append(t.notes, fmt.Sprintf("%v was suspected in an earlier attempt, and did not recur", t.suspected))
			}
			return nil
		}
		if t.attempts >= maxAttempts {
			return nil
		}
		for _, v := range t.report.Suspects {
			if !slices.Contains(t.suspected, v.Guarantee) {
				t.suspected = append(t.suspected, v.Guarantee)
			}
		}
		r.Progress.Printf("repeating %s with %s: %s", t.Scenario.Name, t.Recipe.Name, why)
	}
}

// proved reports whether there is a new violation to show, and none that is expected waits to be confirmed.
func (t *trial) proved() bool {
	expected := func(v checker.Violation) bool { return v.Guarantee == t.Expect }
	return slices.ContainsFunc(t.report.Violations, expected) ||
		slices.ContainsFunc(t.report.Violations, t.known.Lacks) && !slices.ContainsFunc(t.report.Suspects, expected)
}
