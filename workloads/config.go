package workloads

import (
	"slices"

	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

// ConfigFor is what the nth client of a resource is opened with.
func ConfigFor(s scenarios.Scenario, r recipes.Recipe, cluster *store.Cluster, line *store.Line, resource, name string, nth int) recipes.Config {
	config := recipes.Config{
		Servers: slices.Clone(line.Addrs), Topology: s.Topology, Resource: resource, Lease: s.Lease,
		Primary: cluster.Layout.Primary, Replicas: cluster.Layout.Replicas, Permits: permits(s, r),
	}
	if plain(s, r, cluster) {
		config.Topology, config.Primary = cluster.Store.Topologies[0], ""
	}
	switch r.Kind {
	case recipes.Multi:
		for _, name := range multiOrders[nth%len(multiOrders)] {
			config.Resources = append(config.Resources, resource+"/"+name)
		}
	case recipes.Registry:
		config.Instance = name
	}
	return config
}

// plain reports whether a recipe must be spared the scenario's topology, which it does not know.
func plain(s scenarios.Scenario, r recipes.Recipe, cluster *store.Cluster) bool {
	return cluster.Layout.Plain && !slices.Contains(r.Topologies, s.Topology)
}

// multiOrders are the locks that clients of a multi-lock name, in turn. Any two of them share a
// lock, so their holds must exclude each other as a mutex's do, and each lock is the only one that
// some two share. A script has the first three: in sorted order the second gets one lock and must
// wait for the other, and in the order given the second and third deadlock.
var multiOrders = [][]string{{"y", "z"}, {"y", "x"}, {"x", "y"}, {"z", "x"}, {"z", "y"}, {"x", "z"}}

// Permits is zero for all but a semaphore.
func (g *Group) Permits() int { return permits(g.Scenario, g.Recipe) }

// permits gives a script one by default, so that its clients contend as they were written to.
func permits(s scenarios.Scenario, r recipes.Recipe) int {
	switch load := s.Workload; {
	case r.Kind != recipes.Semaphore:
		return 0
	case s.Permits > 0:
		return s.Permits
	case load != nil:
		return min(3, max(1, load.Clients/load.Resources-1))
	}
	return 1
}
