package workloads

import (
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

// strangerReleases marks the releases that match no acquire. Those are made although the client
// holds nothing; any other is left out if its acquire failed or its hold was lost.
func strangerReleases(steps []scenarios.Step) []bool {
	strangers := make([]bool, len(steps))
	walkCalls(steps, func(i int, held map[recipes.Mode]int) {
		strangers[i] = steps[i].Do == scenarios.Release && held[modeOf(steps[i])] == 0
	})
	return strangers
}

// walkCalls visits each acquire and release, with what its client would hold if all were granted.
func walkCalls(steps []scenarios.Step, visit func(i int, held map[recipes.Mode]int)) {
	clients := map[string]map[recipes.Mode]int{}
	for i, step := range steps {
		if step.Do != scenarios.Acquire && step.Do != scenarios.Release {
			continue
		}
		if clients[step.Client] == nil {
			clients[step.Client] = map[recipes.Mode]int{}
		}
		held := clients[step.Client]
		visit(i, held)
		if step.Do == scenarios.Acquire {
			held[modeOf(step)]++
		} else {
			held[modeOf(step)] = max(0, held[modeOf(step)]-1)
		}
	}
}

// Fits says why a recipe cannot do what a scenario asks, if it cannot.
func Fits(s scenarios.Scenario, r recipes.Recipe) (err error) {
	if s.Workload != nil && s.Workload.Cache && !guards(r.Kind) {
		return &scenarios.Misfit{Who: r.Name, Lacks: "exclusive lock"}
	}
	for _, step := range s.Steps {
		if call, ok := calls[step.Do]; ok && !call.fits(r.Kind) {
			return &scenarios.Misfit{Who: r.Name, Lacks: step.Do, Line: step.Line}
		}
	}
	used, refusable := map[string]bool{}, map[string]bool{}
	walkCalls(s.Steps, func(i int, held map[recipes.Mode]int) {
		step, lacks := s.Steps[i], ""
		mode, acquires := modeOf(step), step.Do == scenarios.Acquire
		holds := acquires && !refusable[step.Client] && r.Kind != recipes.Election
		switch {
		case mode == recipes.Read && r.Kind != recipes.ReadWrite:
			lacks = "read lock"
		case step.Timeout != nil && !r.Has(recipes.Timeout):
			lacks = "timeout"
		case holds && held[mode] > 0 && !r.Makes(recipes.Reentrant):
			lacks = "reentrancy"
		case holds && mode == recipes.Read && held[recipes.Write] > 0 && !r.Makes(recipes.Downgrade):
			lacks = "downgrade"
		case holds && mode == recipes.Write && held[recipes.Read] > 0 && held[mode] == 0:
			lacks = "upgrade"
		case acquires && used[step.Client] && !r.Has(recipes.Reuse):
			lacks = "reusable handle"
		case !acquires && held[mode] == 0 && !r.Has(recipes.StrangerRelease):
			lacks = "release by a stranger"
		}
		used[step.Client], refusable[step.Client] = used[step.Client] || !acquires, step.Timeout != nil
		if lacks != "" && err == nil {
			err = &scenarios.Misfit{Who: r.Name, Lacks: lacks, Line: step.Line}
		}
	})
	return err
}
