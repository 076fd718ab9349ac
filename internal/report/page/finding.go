package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/shell"
)

// finding is a violation, told once however many runs of its scenario met it.
type finding struct {
	result.Violation
	Run      result.Run // the first that met it
	Number   int
	Runs     int
	Diagram  diagram
	Timeline *timeline
}

// findings lists those that fail the gate first.
func findings(r result.Result) (list []*finding) {
	told := map[[2]string]*finding{}
	for _, run := range r.Runs {
		for _, v := range run.Violations {
			key := [2]string{run.Scenario, v.ID}
			if told[key] == nil {
				v.History = cmp.Or(v.History, run.History)
				if v.Command == "" && v.Replay != "" {
					v.Command = shell.Join("lockpick", "run", v.Replay)
				}
				told[key] = &finding{Violation: v, Run: run}
				list = append(list, told[key])
			}
			told[key].Runs++
		}
	}
	slices.SortStableFunc(list, func(a, b *finding) int { return cmp.Compare(a.Excuse(), b.Excuse()) })
	for i, f := range list {
		f.Number = i + 1
	}
	return list
}

// Excuse says why the finding does not fail the gate, if it does not.
func (f *finding) Excuse() string {
	switch {
	case f.Known:
		return "known"
	case f.Run.Outcome() == checker.Pass:
		return "expected"
	}
	return ""
}

// Headline is the message, worded so that a client named "a" is not taken for the article.
func (f *finding) Headline() string {
	subject, _, _ := strings.Cut(f.Message, " ")
	if slices.Contains(f.Diagram.Lanes, lane{Name: subject}) {
		return "Client " + f.Message
	}
	return f.Message
}

// Promise is the broken guarantee in plain words.
func (f *finding) Promise() string {
	for _, g := range checker.Guarantees() {
		if g.Name == f.Guarantee {
			return g.About
		}
	}
	return f.Guarantee
}
