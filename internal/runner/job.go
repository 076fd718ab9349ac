package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
	"github.com/lockpick/lockpick/workloads"
)

// defaultLease suits a library that names none.
const defaultLease = 4 * time.Second

// Job is one scenario with one recipe.
type Job struct {
	Scenario scenarios.Scenario // with every setting decided
	Recipe   recipes.Recipe
	Store    store.Store
	Expect   string
	Seed     int64
}

// NewJob settles a job's settings: a flag beats the scenario, which beats the recipe's own wish.
// Its error says why the scenario does not apply to the recipe.
func NewJob(s scenarios.Scenario, r recipes.Recipe, flags scenarios.Settings) (Job, error) {
	st, err := catalog.StoreOf(r)
	if err != nil {
		return Job{}, err
	}
	s.Settings = flags.Over(s.Over(scenarios.Settings{Lease: cmp.Or(r.Lease, defaultLease)}))
	// A scenario for several stores has topologies and settings that are not this one's.
	if !slices.Contains(st.Topologies, s.Topology) {
		s.Topology = st.Topologies[0]
	}
	maps.DeleteFunc(s.Set, func(key, _ string) bool { _, known := st.Settings[key]; return !known })
	for _, step := range s.Steps {
		if step.At != nil && !slices.Contains(st.Messages[step.At.Kind], step.At.Name) {
			return Job{}, fmt.Errorf("%s has no %s %q (line %d)", st.Name, step.At.Kind, step.At.Name, step.Line)
		}
	}
	return Job{Scenario: s, Recipe: r, Store: st, Expect: scenarios.Pass}, workloads.Fits(s, r)
}

// Replay is the scenario that runs the job again with no flag, and fails while a violation is there.
func (j Job) Replay() scenarios.Scenario {
	s := j.Scenario
	s.Recipes, s.Seed = []scenarios.Expectation{{Recipe: j.Recipe.Name, Expect: scenarios.Pass}}, &j.Seed
	if len(j.Store.Topologies) == 1 {
		s.Topology = ""
	}
	return s
}

func (j Job) spec() store.Spec { return store.Spec{Topology: j.Scenario.Topology, Set: j.Scenario.Set} }

// cluster is equal for jobs that can share servers.
func (j Job) cluster() string { return fmt.Sprint(j.Store.Name, j.spec()) }

// solitary reports whether the job must run alone: it hits servers, or takes all the CPU there is.
func (j Job) solitary() bool {
	return j.Scenario.Workload != nil || slices.ContainsFunc(j.Scenario.Steps, func(s scenarios.Step) bool { return s.Server != "" })
}
