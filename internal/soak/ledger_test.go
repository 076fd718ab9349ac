package main

import (
	"strings"
	"testing"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/result"
)

func TestOnlyFalseVerdictsFailASoak(t *testing.T) {
	for _, c := range []struct {
		flawedSearch bool
		expected     string
		verdict      checker.Verdict
		wrong        string
	}{
		{false, "pass", checker.Pass, ""},
		{false, "pass", checker.Inconclusive, ""},
		{false, "pass", checker.Fail, "a false fail"},
		{false, "orphan", checker.Fail, ""},
		{false, "orphan", checker.Inconclusive, ""},
		{false, "orphan", checker.Pass, "a false pass"},
		{true, "pass", checker.Fail, ""},
		{true, "pass", checker.Pass, "a false pass"},
	} {
		var book ledger
		book.enter("quiet", task{flawed: c.flawedSearch}, result.Result{Runs: []result.Run{{Expected: c.expected, Verdict: c.verdict, Trials: 7}}})
		if err := book.verdict(); (err == nil) != (c.wrong == "") || err != nil && !strings.Contains(err.Error(), c.wrong) || book.trials() != 7 {
			t.Errorf("%+v gives %v, and %d trials", c, err, book.trials())
		}
	}
}
