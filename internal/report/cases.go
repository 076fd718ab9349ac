package report

import (
	"fmt"
	"strings"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/scenarios"
)

// gateCase is one thing that CI shows as passed or not. The worst outcome of a result's cases is its verdict.
type gateCase struct {
	recipe, name string
	outcome      checker.Verdict
	seconds      float64
	message      string // one line
	detail       string // as the terminal tells it
}

// gateCases has a case for each run, for each finding of a search, and for the result's own doubts.
func gateCases(r result.Result) (cases []gateCase) {
	for _, run := range r.Runs {
		if run.Search != nil {
			cases = append(cases, searchCases(run)...)
			continue
		}
		c := runCase(run)
		if r.Comparison != nil { // It reports, and expects nothing.
			c.outcome = checker.Pass
		}
		cases = append(cases, c)
	}
	if doubts := plain(strings.Join(r.Doubts, "; ")); doubts != "" {
		cases = append(cases, gateCase{recipe: "lockpick", name: "complete", outcome: checker.Inconclusive, message: doubts, detail: doubts})
	}
	// CI systems fold cases of one name into one, and --repeat makes many.
	seen := map[[2]string]int{}
	for i, c := range cases {
		key := [2]string{c.recipe, c.name}
		if seen[key]++; seen[key] > 1 {
			cases[i].name += fmt.Sprintf(" (%d)", seen[key])
		}
	}
	return cases
}

func runCase(run result.Run) gateCase {
	c := gateCase{
		recipe: plain(run.Recipe), name: plain(run.Scenario), outcome: run.Outcome(), seconds: run.Seconds,
		detail: told(func(t *Terminal) { t.Run(run) }),
	}
	if c.name == "" { // a history from elsewhere
		c.name = plain(run.History)
	}
	var reasons []string
	if run.Expected != scenarios.Pass {
		reasons = append(reasons, strings.TrimPrefix(Expectation(run), "but "))
	} else {
		for _, v := range run.Violations {
			reasons = append(reasons, headline(v))
		}
	}
	if c.outcome == checker.Inconclusive {
		reasons = append(reasons, run.Doubts...)
	}
	c.message = plain(strings.Join(reasons, "; "))
	return c
}

// searchCases starts with a case for the coverage, so that a search that finds nothing has one too.
func searchCases(run result.Run) []gateCase {
	covered := run
	covered.Scenario, covered.Violations, covered.Verdict = "coverage of the search", nil, checker.Pass
	if run.Outcome() == checker.Inconclusive {
		covered.Verdict = checker.Inconclusive
	}
	cases := []gateCase{runCase(covered)}
	for _, v := range run.Violations {
		c := gateCase{
			recipe: plain(run.Recipe), name: plain(v.ID), outcome: checker.Fail, message: plain(headline(v)),
			detail: told(func(t *Terminal) { t.story(v) }),
		}
		if v.Known {
			c.outcome = checker.Pass
		}
		cases = append(cases, c)
	}
	return cases
}

func headline(v result.Violation) string {
	return map[bool]string{true: "known: "}[v.Known] + v.Guarantee + ": " + v.Message
}

// told is what a terminal would show, without colour.
func told(tell func(*Terminal)) string {
	var text strings.Builder
	tell(NewTerminal(&text))
	return strings.Trim(text.String(), "\n")
}
