package page

import (
	"cmp"
	"slices"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/result"
)

// view is what the templates show.
type view struct {
	result.Result
	AsExpected     int // runs
	Found, Excused int // findings
	Findings       []*finding
	Rows           []*row
	Grids          []grid
	Timelines      []*timeline

	MoreFindings, MoreRows int // that the budget left out
}

// row is a run in the list of them.
type row struct {
	result.Run
	Timeline *timeline
}

func newView(r result.Result, b budget) *view {
	v := &view{Result: r}
	all := findings(r)
	for _, f := range all {
		if v.Found++; f.Excuse() != "" {
			v.Excused++
		}
	}
	v.Findings, v.MoreFindings = first(all, b.findings)
	for _, run := range r.Runs {
		v.Rows = append(v.Rows, &row{Run: run})
		if run.Outcome() == checker.Pass {
			v.AsExpected++
		}
		if run.Search != nil {
			g := newGrid(run, b.points)
			v.Grids, b.points = append(v.Grids, g), b.points-len(g.Rows)
		}
	}
	urgency := []checker.Verdict{checker.Fail, checker.Inconclusive, checker.Pass}
	slices.SortStableFunc(v.Rows, func(a, b *row) int {
		return cmp.Compare(slices.Index(urgency, a.Outcome()), slices.Index(urgency, b.Outcome()))
	})
	v.Rows, v.MoreRows = first(v.Rows, b.runs)
	v.readHistories(b)
	return v
}

// readHistories gives timelines to the findings first, then to generated runs, then to the rest.
func (v *view) readHistories(b budget) {
	var paths []string
	broke := map[string][]checker.Violation{}
	want := func(path string, violations ...result.Violation) {
		if _, seen := broke[path]; !seen && path != "" {
			paths, broke[path] = append(paths, path), nil
		}
		for _, found := range violations {
			if !slices.ContainsFunc(broke[path], func(o checker.Violation) bool { return o.ID == found.ID }) {
				broke[path] = append(broke[path], found.Violation)
			}
		}
	}
	for _, f := range v.Findings {
		want(f.History, f.Violation)
	}
	for _, generated := range []bool{true, false} {
		for _, row := range v.Rows {
			if row.Search == nil && generated == (row.Measures != nil) {
				want(row.History, row.Violations...)
			}
		}
	}

	paths, _ = first(paths, b.timelines)
	traces := map[string]*trace{}
	for i, path := range paths {
		left := len(paths) - i
		share := budget{spans: b.spans / left, faults: b.faults / left, bins: b.bins / len(paths)}
		if len(broke[path]) > 0 {
			share.spans = min(4*share.spans, b.spans/min(left, 2))
		}
		t := readTrace(path, broke[path], share)
		if traces[path] = t; t.timeline != nil {
			t.timeline.Index, v.Timelines = len(v.Timelines), append(v.Timelines, t.timeline)
			b.spans, b.faults = b.spans-len(t.timeline.Spans), b.faults-len(t.timeline.Faults)
		}
	}

	for _, f := range v.Findings {
		t := cmp.Or(traces[f.History], new(trace))
		f.Timeline, f.Diagram = t.timeline, newDiagram(f.Story, t.witness)
	}
	for _, row := range v.Rows {
		if t := traces[row.History]; t != nil && row.Search == nil {
			row.Timeline = t.timeline
		}
	}
}

// FindingOf is the number of a run's first finding on the page, or 0.
func (v *view) FindingOf(scenario, recipe string) int {
	return 1 + slices.IndexFunc(v.Findings, func(f *finding) bool { return f.Run.Scenario == scenario && f.Run.Recipe == recipe })
}
