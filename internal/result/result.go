// Package result is what a command found: its runs, their verdicts, and the folder that keeps them.
package result

import (
	"slices"
	"strings"
	"time"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/measure"
	"github.com/lockpick/lockpick/internal/shell"
	"github.com/lockpick/lockpick/scenarios"
)

// Version is the format of a result.
const Version = 1

// Result is the outcome of one command.
type Result struct {
	Version int             `json:"version"`
	Verdict checker.Verdict `json:"verdict"` // whether every run ended as expected
	Seed    int64           `json:"seed"`
	Seconds float64         `json:"seconds"`
	Runs    []Run           `json:"runs"`
	// Doubts are the reasons, beyond the runs' own, why it cannot pass.
	Doubts []string `json:"doubts,omitempty"`
	// Fixed lists the known findings of these recipes that no run met.
	Fixed []string `json:"fixed,omitempty"`

	// Renamed has, for each known id of the former kind, the ids that findings like it now have.
	Renamed map[string][]string `json:"renamed,omitempty"`

	Comparison *Comparison `json:"comparison,omitempty"`
}

// Run is the outcome of one scenario with one recipe.
type Run struct {
	Scenario string          `json:"scenario"`
	Recipe   string          `json:"recipe"`
	Expected string          `json:"expected"`
	Verdict  checker.Verdict `json:"verdict"` // whether the guarantees held
	Seed     int64           `json:"seed"`
	Seconds  float64         `json:"seconds"`
	Trials   int             `json:"trials"`
	checker.Counts
	Settings   Settings          `json:"settings"`
	Measures   *measure.Measures `json:"measures,omitempty"` // of generated load
	Search     *Search           `json:"search,omitempty"`
	History    string            `json:"history"`
	Violations []Violation       `json:"violations"`
	// Suspects seemed to break, but rest on a time bound and were not seen to recur.
	Suspects []checker.Violation `json:"suspects,omitempty"`
	Doubts   []string            `json:"doubts,omitempty"`
	Notes    []string            `json:"notes,omitempty"`
	Warnings []string            `json:"warnings,omitempty"` // no violations, but worth a look

	// Judged has each guarantee that applies, and NotJudged the reason for those that were not.
	Judged    map[string]checker.Judgement `json:"judged,omitempty"`
	NotJudged map[string]string            `json:"not_judged,omitempty"`
}

// Settings are what a verdict was reached under.
type Settings struct {
	Store     string            `json:"store,omitempty"`
	Backend   string            `json:"backend,omitempty"`
	Image     string            `json:"image,omitempty"`
	Topology  string            `json:"topology,omitempty"`
	Servers   int               `json:"servers,omitempty"`
	Observers int               `json:"observers,omitempty"`
	Permits   int               `json:"permits,omitempty"`
	RTT       string            `json:"rtt,omitempty"`
	Lease     string            `json:"lease,omitempty"`
	Bound     string            `json:"bound,omitempty"`
	Set       map[string]string `json:"set,omitempty"`
	Versions  map[string]string `json:"versions,omitempty"` // of the libraries under test
}

// Violation is a broken guarantee and the way to see it again.
type Violation struct {
	checker.Violation
	Replay     string  `json:"replay,omitempty"`
	Command    string  `json:"replay_command,omitempty"`
	History    string  `json:"history,omitempty"`  // of a search's finding
	Recurred   int     `json:"recurred,omitempty"` // in so many of its Replays
	Replays    int     `json:"replays,omitempty"`
	FoundAfter float64 `json:"found_after_seconds"`
	Known      bool    `json:"known,omitempty"` // accepted, so it does not fail the gate
}

// Move has the violation name its replay file by another path.
func (v *Violation) Move(replay string) {
	v.Command, v.Replay = strings.Replace(v.Command, shell.Join(v.Replay), shell.Join(replay), 1), replay
}

// NewRun describes one checked history, which is expected to pass. The header may be nil.
func NewRun(header *history.Header, report checker.Report, path string, known Known) Run {
	run := Run{
		Expected: scenarios.Pass, Verdict: report.Verdict, Trials: 1, Counts: report.Counts, History: path,
		Violations: []Violation{}, Suspects: report.Suspects, Doubts: report.Doubts,
		Notes: report.Notes, Warnings: report.Warnings, Judged: report.Judged, NotJudged: report.NotJudged,
	}
	if header != nil {
		run.Scenario, run.Recipe, run.Seed = header.Scenario, header.Recipe, header.Seed
		run.Settings = Settings{Permits: header.Permits, Lease: header.Lease.String(), Bound: header.Bound.String()}
	}
	for _, v := range report.Violations {
		run.Violations = append(run.Violations, Violation{Violation: v, Known: !known.Lacks(v)})
	}
	// A run that has failed has nothing more to show, unless all that it shows is accepted.
	if run.Verdict == checker.Fail && !report.Unfinished && !slices.ContainsFunc(report.Suspects, known.Lacks) {
		run.Doubts = nil
	}
	return run
}

// Outcome says whether the run ended as expected.
func (r Run) Outcome() checker.Verdict {
	if r.Expected == scenarios.Pass {
		if r.Verdict == checker.Fail && !slices.ContainsFunc(r.Violations, func(v Violation) bool { return !v.Known }) {
			return map[bool]checker.Verdict{false: checker.Pass, true: checker.Inconclusive}[len(r.Doubts) > 0]
		}
		return r.Verdict
	}
	switch {
	case slices.ContainsFunc(r.Violations, func(v Violation) bool { return v.Guarantee == r.Expected }):
		return checker.Pass
	case r.Verdict == checker.Inconclusive || slices.ContainsFunc(r.Suspects, func(v checker.Violation) bool { return v.Guarantee == r.Expected }):
		return checker.Inconclusive
	}
	return checker.Fail
}

// New sums up runs.
func New(runs []Run, seed int64, took time.Duration, doubts ...string) Result {
	r := Result{Version: Version, Verdict: checker.Pass, Seed: seed, Seconds: Seconds(took), Runs: append([]Run{}, runs...), Doubts: doubts}
	if len(doubts) > 0 {
		r.Verdict = checker.Inconclusive
	}
	for _, run := range runs {
		if outcome := run.Outcome(); outcome != checker.Pass && r.Verdict != checker.Fail {
			r.Verdict = outcome
		}
	}
	return r
}

// Seconds is a duration as a result states it.
func Seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }
