package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"text/tabwriter"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/scenarios"
)

// ledger counts verdicts, and keeps those that are wrong.
type ledger struct {
	mu    sync.Mutex
	rows  map[string]row // by their first three cells
	wrong []error
}

type row struct{ pass, fail, inconclusive, trials int }

// enter counts a command's runs, and reports whether all ended as expected.
func (l *ledger) enter(machine string, t task, r result.Result) (expected bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.rows == nil {
		l.rows = map[string]row{}
	}
	expected = true
	for _, run := range r.Runs {
		recipes, right, wrong := "sound", checker.Pass, checker.Fail
		if t.flawed || run.Expected != scenarios.Pass {
			recipes, right, wrong = "flawed", checker.Fail, checker.Pass
		}
		key := machine + "\t" + recipes + "\t" + t.what
		sum := l.rows[key]
		*map[checker.Verdict]*int{checker.Pass: &sum.pass, checker.Fail: &sum.fail, checker.Inconclusive: &sum.inconclusive}[run.Verdict]++
		sum.trials += run.Trials
		l.rows[key], expected = sum, expected && run.Verdict == right
		if run.Verdict == wrong {
			l.wrong = append(l.wrong, fmt.Errorf("a false %s of %s on the %s machine: %s", wrong, run.Recipe, machine, run.History))
		}
	}
	return expected
}

func (l *ledger) couldNotRun(machine string, t task, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.wrong = append(l.wrong, fmt.Errorf("%q could not run on the %s machine: %w", t.args[:2], machine, err))
}

func (l *ledger) trials() (total int) {
	for _, sum := range l.rows {
		total += sum.trials
	}
	return total
}

func (l *ledger) verdict() error { return errors.Join(l.wrong...) }

func (l *ledger) print(w io.Writer) error {
	text := "\nmachine\trecipes\truns\tpass\tfail\tinconclusive\ttrials\n"
	for _, key := range slices.Sorted(maps.Keys(l.rows)) {
		sum := l.rows[key]
		text += fmt.Sprintf("%s\t%d\t%d\t%d\t%d\n", key, sum.pass, sum.fail, sum.inconclusive, sum.trials)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(table, text)
	return cmp.Or(err, table.Flush())
}

// summary says how deep a search got, and why a result is in doubt.
func summary(r result.Result) (text string) {
	if len(r.Runs) != 1 {
		return ""
	}
	run := r.Runs[0]
	if s := run.Search; s != nil {
		text = fmt.Sprintf("%d trials, %d deeper, %d starved ", run.Trials, s.Deeper, s.Starved)
	}
	if len(run.Doubts) > 0 {
		text += fmt.Sprintf("%q", run.Doubts)
	}
	return text
}
