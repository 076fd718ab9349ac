package explore

import (
	"strings"
	"testing"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/recipes"
)

func TestInconclusiveTrialIsNotHeld(t *testing.T) {
	for verdict, want := range map[checker.Verdict]result.Tally{checker.Pass: {Held: 1}, checker.Inconclusive: {Inconclusive: 1}} {
		o := runner.Outcome{Header: new(history.Header), Report: checker.Report{Verdict: verdict, Counts: checker.Counts{Faults: 1}}}
		if got := tallyOf(o, nil); got != want {
			t.Errorf("a trial that is %s counts as %+v", verdict, got)
		}
	}
}

func TestSearchThatNeverExercisesAPromiseIsInconclusive(t *testing.T) {
	recipe, err := catalog.New().Recipe(t.Context(), "redis-wait")
	if err != nil {
		t.Fatal(err)
	}
	e, err := New(Options{Recipe: recipe})
	if err != nil {
		t.Fatal(err)
	}
	e.agenda.recorded = true
	e.ran(runner.Outcome{Report: checker.Report{Exercised: []recipes.Promise{recipes.Renewing}}})
	if run := e.sum(); run.Verdict != checker.Inconclusive || len(run.Doubts) != 1 || !strings.Contains(run.Doubts[0], "fenced") {
		t.Errorf("%s, with the doubts %q", run.Verdict, run.Doubts)
	}
}
