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
	"github.com/lockpick/lockpick/scenarios"
)

const (
	maxAttempts = 4
	// acquittal is how many clean attempts it takes to drop a suspicion.
	acquittal = 2
	// quietCrowd is how many trials may run while one of them confirms a suspicion. They mostly wait.
	quietCrowd = 12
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
	t := &trial{Attempt: Attempt{Job: job}, dir: dir}
	notes, err := r.settle(ctx, t, out.Known)
	if t.Header == nil || err != nil && ctx.Err() == nil {
		return result.Run{}, fmt.Errorf("%s with %s: %w", job.Scenario.Name, job.Recipe.Name, err)
	}
	run := result.NewRun(t.Header, t.Report, filepath.Join(dir, result.HistoryFile), out.Known)
	run.Expected, run.Trials, run.Seconds, run.Notes = job.Expect, t.attempts, result.Seconds(t.took), append(run.Notes, notes...)
	run.Measures = t.Measures
	job.Describe(&run.Settings)
	for i := range run.Violations {
		v := &run.Violations[i]
		v.Replay, v.Command, v.FoundAfter = replay, job.ReplayCommand(replay), result.Seconds(time.Since(r.began))
	}
	return run, errors.Join(err, out.Folder.SaveRun(dir, run))
}

// settle makes attempts at a trial until another would add nothing.
func (r *Runner) settle(ctx context.Context, t *trial, known result.Known) (notes []string, err error) {
	crowd, owed := AtOnce(r.Parallel, DefaultParallel), 0
	switch t.need() {
	case ownServers:
		crowd = min(crowd, r.Lanes)
	case wholeMachine:
		crowd = 1
	}
	for {
		if err = r.try(ctx, t, crowd); err != nil || t.proved(known) {
			return nil, err
		}
		var why string
		switch {
		case t.Report.Starved || t.Report.Strained:
			crowd, why = Fewer(crowd), strings.Join(t.Report.Doubts, "; ")
		case len(t.Report.Suspects) > 0:
			crowd, why = min(crowd, quietCrowd), t.Report.Suspects[0].Guarantee+" counts only if it recurs"
		case t.confirmedAll():
			return nil, nil
		case owed > 0 && t.Report.Verdict == checker.Inconclusive:
			why = "the attempt that was to clear a suspect showed nothing"
		case owed > 1:
			owed, why = owed-1, "what was suspected did not recur"
		default:
			return []string{fmt.Sprintf("%v was suspected in an earlier attempt, and did not recur", t.Suspected)}, nil
		}
		if len(t.Report.Suspects) > 0 {
			owed = acquittal
		}
		// To stop at a clean attempt would make a pass of what is not yet acquitted.
		if t.attempts >= maxAttempts && t.Report.Verdict != checker.Pass {
			return nil, nil
		}
		for _, v := range t.Report.Suspects {
			if !slices.Contains(t.Suspected, v.Guarantee) {
				t.Suspected = append(t.Suspected, v.Guarantee)
			}
		}
		r.Progress.Printf("repeating %s with %s: %s", t.Scenario.Name, t.Recipe.Name, why)
	}
}

// proved reports whether there is a new violation to show, and none that is expected waits to be confirmed.
func (t *trial) proved(known result.Known) bool {
	expected := func(v checker.Violation) bool { return v.Guarantee == t.Expect }
	return t.Exited || slices.ContainsFunc(t.Report.Violations, expected) ||
		slices.ContainsFunc(t.Report.Violations, known.Lacks) && !slices.ContainsFunc(t.Report.Suspects, expected)
}

// confirmedAll reports whether each guarantee that was suspected, if any, is now surely broken.
func (t *trial) confirmedAll() bool {
	return !slices.ContainsFunc(t.Suspected, func(guarantee string) bool {
		return !slices.ContainsFunc(t.Report.Violations, func(v checker.Violation) bool { return v.Guarantee == guarantee })
	})
}
