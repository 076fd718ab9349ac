package scenarios

import (
	"reflect"
	"slices"
	"testing"

	"github.com/lockpick/lockpick/internal/spelling"
)

var vocabulary = Vocabulary{
	Recipes:    []string{"zk-fair", "zk-rw", "zk-unprotected"},
	Guarantees: []string{"exclusion", "orphan"},
	Topologies: []string{"single", "sentinel"},
	Faults: map[string]Shape{
		"partition": {Client: true, Lasts: true},
		"isolate":   {Server: true, Lasts: true, Direction: true},
		"cut":       {Client: true, Server: true},
		"drop":      {Client: true, Message: true},
		"delay":     {Client: true, Message: true, Lasts: true},
		"expire":    {Client: true},
		"pause":     {Client: true, Lasts: true},
		"kill":      {Server: true, Lasts: true},
		"freeze":    {Server: true, Lasts: true},
		"latency":   {Client: true, Server: true, Lasts: true, By: true},
	},
	Messages: map[string][]string{
		"request": {"create", "delete", "getData"},
		"reply":   {"create", "delete", "getData"},
		"event":   {"nodeDeleted"},
	},
	Results: []string{"ok", "noNode"},
	Setting: func(key, _ string) (string, error) {
		return spelling.Find("setting", key, []string{"syncLimit", "initLimit"})
	},
}

func mustParse(t testing.TB, text string) Scenario {
	t.Helper()
	s, err := Parse("test.yaml", []byte(text), vocabulary)
	if err != nil {
		t.Fatalf("%v, in\n%.2000s", err, text)
	}
	return s
}

// equalButLines reports whether two scenarios differ only in where their steps stand.
func equalButLines(a, b Scenario) bool {
	for _, s := range []*Scenario{&a, &b} {
		s.Steps = slices.Clone(s.Steps)
		for i := range s.Steps {
			s.Steps[i].Line = 0
		}
	}
	return reflect.DeepEqual(a, b)
}
