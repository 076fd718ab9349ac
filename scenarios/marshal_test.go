package scenarios

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lockpick/lockpick/recipes"
)

func ExamplePoint_String() {
	fmt.Println(Point{Kind: "reply", Name: "create", Nth: 2, Result: "noNode", After: true})
	// Output: after reply create #2 (noNode)
}

func TestMarshalWritesWhatAPersonWould(t *testing.T) {
	for _, want := range []string{
		scripted,
		"version: 1\nname: x\nworkload: {}\n",
		"version: 1\nname: \"007\"\nseed: 0\nworkload: {hold: 0s, reads: 0}\nnemesis: {faults: [kill, cut]}\n",
	} {
		if got := string(Marshal(mustParse(t, want))); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func TestMarshalForgetsClientsWithoutSteps(t *testing.T) {
	s := mustParse(t, "clients: {b: {on: leader}}\nsteps: [acquire: a, acquire: b]")
	s.Steps = s.Steps[:1]
	if got := mustParse(t, string(Marshal(s))).Clients; !slices.Equal(got, []Client{{Name: "a"}}) {
		t.Errorf("clients are %v", got)
	}
}

func TestRoundTrip(t *testing.T) {
	scenarios := rapid.Custom(drawScenario)
	for seed := range 500 {
		want := scenarios.Example(seed)
		text := string(Marshal(want))
		if got := mustParse(t, text); !equalButLines(got, want) {
			t.Fatalf("seed %d:\n%s\ngot  %+v\nwant %+v", seed, text, got, want)
		}
	}
}

// FuzzParse checks that a file is either refused with a line or survives being written again.
func FuzzParse(f *testing.F) {
	f.Add(scripted)
	f.Add(generated)
	for _, m := range fileMistakes {
		f.Add(m.text)
	}
	place := regexp.MustCompile(`^x\.yaml:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse("x.yaml", []byte(text), vocabulary)
		if err != nil && !place.MatchString(err.Error()) {
			t.Fatalf("no line in %v", err)
		}
		if err == nil && !equalButLines(mustParse(t, string(Marshal(s))), s) {
			t.Fatalf("changed by writing:\n%s", Marshal(s))
		}
	})
}

func pick[V any](t *rapid.T, values ...V) V { return rapid.SampledFrom(values).Draw(t, "choice") }

func drawDuration(t *rapid.T, r interval) time.Duration {
	return time.Duration(rapid.Int64Range(int64(r.least), int64(r.most)).Draw(t, "duration"))
}

func drawSpan(t *rapid.T) Span {
	leases := rapid.Float64Range(0.001, 100).Draw(t, "leases")
	return pick(t, Span{Fixed: drawDuration(t, someLength)}, Span{Leases: leases}, Span{time.Second, leases})
}

// drawText favours what YAML would take for something other than text.
func drawText(t *rapid.T) string {
	return rapid.OneOf(
		rapid.String(),
		rapid.StringMatching(`[a1 \n\t:#,'"\\{}\[\]&*!|>%~.-]{0,8}`),
		rapid.SampledFrom([]string{"null", "true", "no", "1e3", "007", "2001-01-01"}),
	).Draw(t, "text")
}

func drawScenario(t *rapid.T) Scenario {
	s := Scenario{
		Name:    pick(t, "x", "Null", "1.0", "-", "é_1", "a..."),
		About:   drawText(t),
		Recipes: pick(t, nil, []Expectation{{"zk-rw", "orphan"}, {"zk-fair", Pass}}),
		Seed:    pick(t, nil, new(rapid.Int64().Draw(t, "seed"))),
		Settings: Settings{
			Lease:    pick(t, 0, drawDuration(t, leaseRange)),
			Bound:    pick(t, 0, drawDuration(t, someLength)),
			Topology: pick(t, "", "sentinel"),
			Set:      pick(t, nil, map[string]string{"syncLimit": drawText(t), "initLimit": "3"}),
		},
	}
	if pick(t, false, false, true) {
		s.Workload = &Workload{pick(t, 5, 200), pick(t, 1, 4), drawDuration(t, someLength), drawDuration(t, anyLength), pick(t, 0, 0.5, 1), rapid.Bool().Draw(t, "plain"), rapid.Bool().Draw(t, "cache")}
		s.Nemesis = pick(t, nil, &Nemesis{pick(t, time.Second, MinEvery), []string{"kill", "cut"}})
		s.Steps = pick(t, nil, []Step{{Do: "pause", Client: Anyone, For: drawSpan(t)}})
		return s
	}
	names := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "no", "null", "1", "-"}), 1, 4, rapid.ID).Draw(t, "clients")
	for _, name := range names {
		s.Clients = append(s.Clients, Client{name, pick(t, "", "", Leader, Follower)})
		s.Steps = append(s.Steps, Step{Do: Acquire, Client: name}, drawStep(t, name))
	}
	s.Steps = rapid.Permutation(s.Steps).Draw(t, "order")
	return s
}

func drawStep(t *rapid.T, client string) Step {
	mode, lasts := pick(t, "", recipes.Read), pick(t, Span{}, drawSpan(t))
	point := pick(t, nil,
		&Point{Kind: "event", Name: "nodeDeleted", After: true},
		&Point{Kind: "reply", Name: "create", Nth: pick(t, 0, 2), Result: pick(t, "", AnyResult, "noNode")})
	return pick(t,
		Step{Do: Acquire, Client: client, Mode: mode, Timeout: &lasts},
		Step{Do: Release, Client: client, Mode: mode},
		Step{Do: Await, Client: client},
		Step{Do: Sleep, For: drawSpan(t)},
		Step{Do: Heal, Healing: All},
		Step{Do: "cut", Client: client, At: point},
		Step{Do: "cut", Server: pick(t, client, Leader)},
		Step{Do: "isolate", Server: pick(t, client, Majority), Direction: pick(t, "", In, Out), For: lasts},
		Step{Do: "latency", Client: pick(t, client, Holder), By: drawDuration(t, anyLength), For: lasts},
		Step{Do: "kill", Server: All, Client: client, At: &Point{Kind: "request", Name: "delete"}},
	)
}
