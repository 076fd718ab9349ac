package workloads

import "github.com/lockpick/lockpick/recipes"

// Permits is zero for all but a semaphore. Unless the scenario says otherwise, a script has one, so
// that its clients contend as they were written to, and load has up to three.
func (g *Group) Permits() int {
	switch load := g.Scenario.Workload; {
	case g.Recipe.Kind != recipes.Semaphore:
		return 0
	case g.Scenario.Permits > 0:
		return g.Scenario.Permits
	case load != nil:
		return min(3, max(1, load.Clients/load.Resources-1))
	}
	return 1
}
