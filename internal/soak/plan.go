package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/shapes"
	"github.com/lockpick/lockpick/scenarios"
)

// task is one lockpick command.
type task struct {
	what   string // its row in the table
	flawed bool   // its recipe is; a scenario's own expectations say so of theirs
	args   []string
}

// plan makes the tasks. The sound recipes are those that the random scenario expects to pass, and the shapes
// of other libraries' locks, which run at several leases.
type plan struct {
	sound, flawed, files []string
	load                 time.Duration // of one run of the random scenario
	random               *rand.Rand
}

func newPlan(names *catalog.Catalog, files []string) (*plan, error) {
	if len(files) == 0 {
		return nil, fmt.Errorf("there are no scenarios in %s", *flaws)
	}
	p := &plan{files: files, random: rand.New(rand.NewPCG(uint64(*seed), 0))}
	for i, name := range append([]string{"random"}, files...) {
		s, err := names.Scenario(name)
		if err != nil {
			return nil, err
		}
		for _, e := range s.Recipes {
			if i == 0 {
				p.sound, p.load = append(p.sound, e.Recipe), s.Workload.Duration
			} else if e.Expect != scenarios.Pass && !slices.Contains(p.flawed, e.Recipe) {
				p.flawed = append(p.flawed, e.Recipe)
			}
		}
	}
	for _, r := range shapes.Recipes() {
		p.sound = append(p.sound, r.Name)
	}
	return p, nil
}

// leases include odd ones, at which a lock's timers fall out of step with the harness's.
var leases = []string{"1s", "1050ms", "730ms", "1700ms"}

// withLease adds a lease to the arguments of a command for a shape.
func (p *plan) withLease(recipe string, args ...string) []string {
	if !slices.ContainsFunc(shapes.Recipes(), func(r recipes.Recipe) bool { return r.Name == recipe }) {
		return args
	}
	return append(args, "--lease", leases[p.random.IntN(len(leases))])
}

func (p *plan) searches(budget time.Duration) (tasks []task) {
	for _, recipe := range p.sound {
		if budget > 0 {
			tasks = append(tasks, task{"searches", false, p.withLease(recipe, "explore", recipe, "--depth", "2", "--budget", budget.String())})
		}
	}
	return tasks
}

func (p *plan) storms(total time.Duration) (tasks []task) {
	for i := 0; time.Duration(i)*p.load < total; i++ {
		seed, recipe := strconv.Itoa(p.random.IntN(1e9)), p.sound[i%len(p.sound)]
		tasks = append(tasks, task{"random", false, p.withLease(recipe, "run", "random", "--recipe", recipe, "--seed", seed)})
	}
	return tasks
}

// ordeals are for the starved machine. A search of a flawed recipe has no budget, which would keep
// it from passing whatever it saw.
func (p *plan) ordeals(sample int) []task {
	tasks := []task{{"scripts", false, append([]string{"run", "--repeat", "3"}, p.files...)}}
	for _, i := range p.random.Perm(len(p.sound))[:min(sample, len(p.sound))] {
		tasks = append(tasks, task{"searches", false, []string{"explore", p.sound[i], "--budget", "5m"}})
	}
	for _, i := range p.random.Perm(len(p.flawed))[:min(sample, len(p.flawed))] {
		tasks = append(tasks, task{"searches", true, []string{"explore", p.flawed[i], "--fail-fast"}})
	}
	return tasks
}
