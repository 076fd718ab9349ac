package explore

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/scenarios"
)

func (p point) site(script *trial) *result.Site {
	site := &result.Site{Script: script.script, Step: p.next, Client: p.client, Faults: map[string]result.Tally{}}
	if site.Point = "idle after " + script.scenario.Steps[p.next-1].String(); p.at != nil {
		site.Point = p.at.String() + " in " + script.scenario.Steps[p.arm].String()
	}
	return site
}

// ran counts an attempt of any sort.
func (e *Explorer) ran(o runner.Outcome) {
	e.pace.learn(o.Report.Starved)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.counts.Trials++; o.Report.Starved {
		e.coverage.Starved++
	}
	e.counts.Counts = e.counts.Plus(o.Report.Counts)
	for guarantee, judgement := range o.Report.Judged {
		if judgement == checker.Broken { // That is for a finding to say.
			judgement = checker.NotJudged
		}
		e.counts.Judge(guarantee, judgement, cmp.Or(o.Report.NotJudged[guarantee], "it seems broken, which is not confirmed"))
	}
	for _, promise := range o.Report.Exercised {
		e.exercised[promise] = true
	}
	for _, warning := range o.Report.Warnings {
		if !slices.Contains(e.counts.Warnings, warning) {
			e.counts.Warnings = append(e.counts.Warnings, warning)
		}
	}
	if o.Header != nil && e.counts.Settings.Lease == "" {
		e.counts.Settings = result.NewRun(o.Header, checker.Report{}, "", nil).Settings
		e.counts.Settings.Permits = 0 // Each script has its own.
	}
}

// take accounts for a trial of the search that is done.
func (e *Explorer) take(t *trial, o runner.Outcome) {
	violations := broken(o)
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case t.depth > 1:
		e.coverage.Deeper++
	case o.Report.Starved:
		e.doubt("some trials starved every time that they ran")
	case t.depth == 0 && len(violations) == 0:
		e.doubt(o.Report.Doubts...)
	}
	for _, event := range o.Events {
		if event.F == history.Bypassed {
			e.doubt("a client got round its proxies")
		}
		// Under a fault or strain, a check that asks the store may fail with no mistake in the adapter.
		if event.F == history.Misused && t.depth == 0 {
			e.doubt(event.Text)
			e.stop(errMisused)
		} else if event.F == history.Misused && !o.Report.Strained && !o.Report.Starved && !e.misused {
			e.doubt(event.Text)
			e.misused = true
		}
	}
	if t.depth == 1 {
		e.coverage.Done++
		fault := t.scenario.Steps[t.fault].Do
		t.site.Faults[fault] = t.site.Faults[fault].Plus(tallyOf(o, violations))
	}
	for _, v := range violations {
		e.suspect(hit{trial: t, Violation: v, outcome: o, after: o.Began.Add(v.Time).Sub(e.began), proved: v.Proved})
	}
	if len(violations) == 0 && t.depth > 0 && t.depth < e.Depth && settled(o) && t.scenario.OnServers() < 0 {
		e.agenda.extend(t, o)
	}
}

func tallyOf(o runner.Outcome, violations []checker.Violation) result.Tally {
	switch {
	case len(violations) > 0 && o.Report.Faults > 0:
		return result.Tally{Broke: 1}
	case missed(o):
		return result.Tally{Missed: 1}
	case slices.ContainsFunc(o.Events, func(e history.Event) bool { return e.Inapplicable }):
		return result.Tally{NotApplicable: 1}
	case o.Report.Faults == 0:
		return result.Tally{NoTarget: 1}
	case o.Report.Verdict != checker.Pass:
		return result.Tally{Inconclusive: 1}
	}
	return result.Tally{Held: 1}
}

func (e *Explorer) doubt(reasons ...string) {
	for _, reason := range reasons {
		if !slices.Contains(e.doubts, reason) {
			e.doubts = append(e.doubts, reason)
		}
	}
}

// complete reports whether depth 1 is finished.
func (e *Explorer) complete() bool { return e.agenda.recorded && e.coverage.Done == e.coverage.Planned }

func (e *Explorer) unfinished(cause error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !errors.Is(cause, errBudget) && !errors.Is(cause, errFound) && !errors.Is(cause, errMisused) {
		e.doubt("the search was interrupted")
	} else if !e.complete() {
		e.doubt(fmt.Sprintf("depth %d was not finished: %v", min(1, e.Depth), cause))
	}
}

// Status is how far a search has got.
type Status struct {
	Done, Planned int // of depth 1
	Deeper        int
	Trials        int // all attempts
	AtOnce        int
	Findings      int
	Elapsed       time.Duration
}

// Status may be called at any time.
func (e *Explorer) Status() Status {
	e.pace.mu.Lock()
	atOnce := e.pace.running
	e.pace.mu.Unlock()
	e.mu.Lock()
	defer e.mu.Unlock()
	return Status{e.coverage.Done, e.coverage.Planned, e.coverage.Deeper, e.counts.Trials, atOnce, e.findings.count(), time.Since(e.began)}
}

func (e *Explorer) sum() result.Run {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.coverage.Complete = e.complete()
	run := e.counts
	run.Scenario, run.Recipe, run.Expected = result.Explore, e.Recipe.Name, scenarios.Pass
	run.Seed, run.Seconds, run.Search = e.Seed, result.Seconds(time.Since(e.began)), &e.coverage
	run.Violations, run.Suspects, run.Notes = e.findings.saved, e.findings.unsettled(), e.findings.notes
	e.job.Describe(&run.Settings)
	for i := range run.Violations {
		v := &run.Violations[i]
		id := e.findings.of(v.ID)
		id.meet(v.Violation)
		v.Count, v.FormerIDs = max(1, id.hits), slices.Sorted(slices.Values(id.formerIDs))
		run.Notes = slices.DeleteFunc(run.Notes, func(note string) bool { return strings.HasPrefix(note, v.ID+" ") })
		v.Known = !e.Output.Known.Lacks(v.Violation)
		for _, guarantee := range id.guarantees {
			run.Judge(guarantee, checker.Broken, "")
		}
	}
	for _, v := range run.Suspects {
		if e.Output.Known.Lacks(v) {
			e.doubt(v.ID + " was suspected, and there was no time left to confirm it")
		}
	}
	e.doubtTheUnexercised(run)
	run.Doubts = e.doubts
	run.Conclude()
	return run
}

// doubtTheUnexercised keeps a search from passing a promise that it could not have found broken.
func (e *Explorer) doubtTheUnexercised(run result.Run) {
	if !e.agenda.recorded || len(run.Violations) > 0 {
		return
	}
	if run.Judged["exclusion"] == checker.NotJudged {
		e.doubt("exclusion was never exercised: no acquire met a holder")
	}
	for _, promise := range e.Recipe.Promises {
		if !e.exercised[promise] {
			e.doubt(fmt.Sprintf("the promise %s was never exercised; if a %s cannot make it, take it out", promise, e.Recipe.Kind))
		}
	}
}
