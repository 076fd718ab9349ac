package explore

import (
	"testing"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/runner"
)

func TestQuietReplaysOverruleCrowdedOnes(t *testing.T) {
	recipe, err := catalog.New().Recipe(t.Context(), "redis")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		proved                         bool
		recurred, kept, printed, notes int
	}{
		"sure":                        {true, 9, 1, 1, 0},
		"a race":                      {true, 3, 1, 2, 0},
		"proved by its history alone": {true, 0, 1, 2, 0},
		"late only on a busy machine": {false, 0, 0, 1, 1},
	} {
		printed := 0
		e, err := New(Options{Recipe: recipe, Output: runner.Output{Folder: &result.Folder{Dir: t.TempDir()}}, Found: func(result.Violation) { printed++ }})
		if err != nil {
			t.Fatal(err)
		}
		f := finding{small: hit{trial: e.scripts[0], Violation: checker.Violation{ID: "r/progress/acquire-ok"}, proved: c.proved}, recurred: 10, replays: 10}
		if err := e.save(f); err != nil {
			t.Fatal(err)
		}
		f.recurred, f.clean = c.recurred, f.replays-c.recurred
		if err := e.revise(f); err != nil {
			t.Fatal(err)
		}
		saved := e.findings.saved
		if len(saved) != c.kept || c.kept > 0 && saved[0].Recurred != c.recurred || printed != c.printed || len(e.findings.notes) != c.notes || len(e.doubts) > 0 {
			t.Errorf("%s: saved %+v, printed %d times, notes %q, doubts %q", name, saved, printed, e.findings.notes, e.doubts)
		}
	}
}
