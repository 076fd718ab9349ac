package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/shell"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/nemesis"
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

	checks *workloads.CheckTraffic // what its trials have learnt; copies of the job share it
}

// NewJob settles a job's settings: a flag beats the scenario, which beats the recipe's own wish.
// A *scenarios.Misfit says why the scenario does not apply to the recipe.
func NewJob(s scenarios.Scenario, r recipes.Recipe, flags scenarios.Settings) (Job, error) {
	st, err := catalog.StoreOf(r)
	if err != nil {
		return Job{}, err
	}
	s.Settings = flags.Over(s.Over(scenarios.Settings{Lease: cmp.Or(r.Lease, defaultLease)}))
	// A scenario for several stores has topologies and settings that are not this one's.
	if !slices.Contains(st.Topologies, s.Topology) {
		s.Topology = slices.Concat(r.Topologies, st.Topologies)[0]
	}
	maps.DeleteFunc(s.Set, func(key, _ string) bool { _, known := st.Settings[key]; return !known })
	s = s.For(r.Name)
	job := Job{Scenario: s, Recipe: r, Store: st, Expect: scenarios.Pass, checks: new(workloads.CheckTraffic)}
	return job, cmp.Or(workloads.Fits(s, r), job.fitsCluster())
}

// Place decides how the job's servers will run, or says what to install.
func (j *Job) Place(backend store.Backend) (err error) {
	j.Store, err = j.Store.On(backend)
	return err
}

func (j Job) fitsCluster() error {
	s, r := j.Scenario, j.Recipe
	layout, lack := j.Store.Plan(j.spec())
	if r.Store != "" && s.Topology != j.Store.Topologies[0] && !layout.Plain && !slices.Contains(r.Topologies, s.Topology) {
		return &scenarios.Misfit{Who: r.Name, Lacks: s.Topology + " among its topologies"}
	}
	if n := s.Nemesis; n != nil && lack == "" && len(nemesis.Plan(0, *n, n.Every*time.Duration(len(n.Faults)), layout)) == 0 {
		lack = "place for these faults"
	}
	misfit := &scenarios.Misfit{Who: j.Store.Name + " " + s.Topology, Lacks: lack}
	for _, c := range s.Clients {
		if c.On != "" && c.On != scenarios.Leader && !layout.Sessions {
			misfit.Lacks = cmp.Or(misfit.Lacks, "client on a "+c.On)
		}
		misfit.Lacks = cmp.Or(misfit.Lacks, nemesis.LackOfRole(c.On, layout))
	}
	for i := 0; i < len(s.Steps) && misfit.Lacks == ""; i++ {
		step := s.Steps[i]
		misfit.Line, misfit.Lacks = step.Line, nemesis.Lack(step, layout)
		if at := step.At; at != nil && !slices.Contains(j.Store.Messages[at.Kind], at.Name) {
			misfit.Lacks = at.Name + " " + at.Kind
		}
	}
	if misfit.Lacks != "" {
		return misfit
	}
	return nil
}

// Replay is the scenario that runs the job again with no flag, and fails while a violation is there.
func (j Job) Replay() scenarios.Scenario {
	s := j.Scenario
	s.Recipes, s.Seed = []scenarios.Expectation{{Recipe: j.Recipe.Name, Expect: scenarios.Pass}}, &j.Seed
	if j.Recipe.Replay != nil {
		s.Recipes = nil // A scenario file never starts a command.
	}
	if len(j.Store.Topologies) == 1 {
		s.Topology = ""
	}
	return s
}

// ReplayCommand is what to type to run a file that holds the job's Replay.
func (j Job) ReplayCommand(file string) string {
	command := shell.Join("lockpick", "run", file)
	if j.Recipe.Replay != nil {
		command = j.Recipe.Replay(file)
	}
	// A Go test has its backend in its own options.
	if flags := j.Store.Flags(); flags != nil && strings.HasPrefix(command, "lockpick ") {
		command += " " + shell.Join(flags...)
	}
	return command
}

// Layout is what the job's cluster has for faults to hit.
func (j Job) Layout() store.Layout {
	layout, _ := j.Store.Plan(j.spec()) // NewJob has seen that it lacks nothing.
	return layout
}

func (j Job) spec() store.Spec {
	s := j.Scenario
	return store.Spec{Topology: s.Topology, Servers: s.Servers, Observers: s.Observers, Set: s.Set}
}

// cluster is equal for jobs that can share servers.
func (j Job) cluster() string { return fmt.Sprint(j.Store.Name, j.spec(), j.Store.Image) }

// need is what a job must have to itself.
type need int

const (
	sharing      need = iota
	ownServers        // it hits them
	wholeMachine      // its load takes all the CPU there is
)

func (j Job) need() need {
	switch {
	case j.Scenario.Workload != nil:
		return wholeMachine
	case j.Scenario.OnServers() >= 0:
		return ownServers
	}
	return sharing
}

// Describe adds the settings that a history's header does not have.
func (j Job) Describe(settings *result.Settings) {
	s := j.Scenario
	settings.Store, settings.Topology, settings.Set = j.Store.Name, s.Topology, s.Set
	settings.Servers, settings.Observers = s.Servers, s.Observers
	settings.Backend, settings.Image = j.Store.Backend(), j.Store.Image
	settings.Versions = j.Recipe.Versions
	if s.RTT > 0 {
		settings.RTT = s.RTT.String()
	}
}
