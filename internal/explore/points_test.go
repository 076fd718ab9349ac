package explore

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
	"github.com/lockpick/lockpick/workloads"
)

// recording has each call of a script exchange the messages that talk gives for it, as "name result".
func recording(s scenarios.Scenario, talk func(scenarios.Step) []string) (trace []runner.Sighting) {
	add := func(s workloads.Sighting) { trace = append(trace, runner.Sighting{Sighting: s}) }
	for i, step := range s.Steps {
		if add(workloads.Sighting{Step: i}); !isCall(step) {
			continue
		}
		add(workloads.Sighting{Step: i, Client: step.Client})
		for _, exchange := range talk(step) {
			name, outcome, _ := strings.Cut(exchange, " ")
			m := network.Meaning{Kind: network.Request, Name: name, Tentative: name == "create", Ping: name == "ping"}
			add(workloads.Sighting{Client: step.Client, Meaning: m})
			m.Kind, m.Result, m.Waits = network.Reply, outcome, outcome == "refused"
			add(workloads.Sighting{Client: step.Client, Meaning: m})
		}
	}
	add(workloads.Sighting{Step: len(s.Steps)})
	return trace
}

func TestPointsAreThoseThatAScenarioCanName(t *testing.T) {
	s := scenarios.Scenario{Steps: []scenarios.Step{{Do: scenarios.Acquire, Client: "a"}}}
	for talk, want := range map[string]string{
		"create noNode,ping ok,create ok":                "reply create (noNode); request create; reply create; idle",
		"set refused,set refused,set refused,set ok":     "request set; reply set (refused); request set #2; reply set #2 (refused); reply set (ok); idle",
		"getData ok,getData ok,getData noNode,exists ok": "request getData; reply getData (ok); request getData #2; reply getData #2 (ok); request getData #3; reply getData (noNode); request exists; reply exists (ok); idle",
	} {
		var got []string
		for _, p := range pointsOf(s, recording(s, func(scenarios.Step) []string { return strings.Split(talk, ",") })) {
			if got = append(got, "idle"); p.at != nil {
				got[len(got)-1] = p.at.String()
			}
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s has the points\n%s, want\n%s", talk, strings.Join(got, "; "), want)
		}
	}
}

func TestShardsSplitTheTrialsAndEachTrialIsAScenario(t *testing.T) {
	plan := func(r recipes.Recipe, script int, talk []string, shard result.Shard) (trials []string) {
		e, err := New(Options{Recipe: r, Depth: 1, Shard: shard})
		if err != nil {
			t.Fatal(err)
		}
		parent := e.scripts[script%len(e.scripts)]
		for _, trial := range e.enumerate(parent, recording(parent.scenario, func(scenarios.Step) []string { return talk })) {
			trials = append(trials, string(scenarios.Marshal(trial.scenario)))
		}
		return trials
	}
	vocabulary := new(catalog.Catalog).Vocabulary()
	random := rand.New(rand.NewPCG(1, 2))
	for _, kind := range recipes.Kinds {
		r := recipes.Recipe{Name: "x", Kind: kind, Promises: []recipes.Promise{recipes.Reentrant, recipes.Downgrade}}
		script, talk := random.IntN(20), []string{"create ok"}
		whole := plan(r, script, talk, result.Shard{})
		parts := slices.Concat(plan(r, script, talk, result.Shard{Index: 1, Of: 2}), plan(r, script, talk, result.Shard{Index: 2, Of: 2}))
		if slices.Sort(whole); !slices.Equal(whole, slices.Sorted(slices.Values(parts))) {
			t.Fatalf("the shards have %d trials, and the whole %d", len(parts), len(whole))
		}
		for range 20 {
			trial := whole[random.IntN(len(whole))]
			if _, err := scenarios.Parse("trial", []byte(trial), vocabulary); err != nil {
				t.Fatalf("%v in\n%s", err, trial)
			}
		}
	}
}
