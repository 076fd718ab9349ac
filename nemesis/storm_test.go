package nemesis

import (
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/scenarios"
)

func TestPlanDependsOnTheSeedAloneAndUsesEveryFault(t *testing.T) {
	schedule := scenarios.Nemesis{Every: time.Second}
	for _, f := range Faults {
		schedule.Faults = append(schedule.Faults, f.Name)
	}
	length := time.Duration(len(Faults)) * time.Second
	layout := store.Layout{Voters: 3, Peers: true, Sessions: true}
	rapid.Check(t, func(t *rapid.T) {
		seed := rapid.Int64().Draw(t, "seed")
		plan := Plan(seed, schedule, length, layout)
		if !reflect.DeepEqual(plan, Plan(seed, schedule, length, layout)) || reflect.DeepEqual(plan, Plan(seed^1, schedule, length, layout)) {
			t.Fatal("the same seed gave another plan, or another seed the same")
		}
		used := map[string]bool{}
		for _, p := range plan {
			used[p.Step.Do] = true
			shape, s := Named(p.Step.Do).Shape, p.Step
			if s.Server != "" && !shape.Server || s.Server == "" && (!shape.Client || s.Client == "") ||
				shape.Message != (s.At != nil) || shape.Lasts != (s.For.Leases > 0) || p.At >= length {
				t.Fatalf("%+v does not fit %+v", p, shape)
			}
		}
		if len(used) != len(Faults) {
			t.Fatalf("used only %v", used)
		}
	})
}
