// Package nemesis is what goes wrong: the faults, each with its heal, and when they strike.
package nemesis

import (
	"context"
	"slices"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/scenarios"
	"github.com/lockpick/lockpick/workloads"
)

// Faults is every fault.
var Faults = []Fault{partition, isolate, cut, drop, delay, expire, linger, crash, pause, kill, wipe, freeze, latency}

// Named returns one of Faults.
func Named(name string) Fault {
	return Faults[slices.IndexFunc(Faults, func(f Fault) bool { return f.Name == name })]
}

// Fault is one thing that can go wrong.
type Fault struct {
	Name  string
	About string
	Shape scenarios.Shape
	// needs, if set, says what a cluster lacks for the step, if anything.
	needs func(scenarios.Step, store.Layout) string
	// start calls t.fire before anyone can see the fault's effect, or returns store.ErrNoTarget.
	// A fault that lasts returns its heal.
	start func(ctx context.Context, t *target) (heal, error)
}

type heal func() error

// target is what a fault hits: servers if there are any, or else a client.
type target struct {
	scenarios.Step
	cluster *store.Cluster
	servers []int
	client  *workloads.Client
	message *network.Message // that set the fault off
	// fire records that the fault has fired, with a phrase that says what happens.
	fire func(format string, args ...any)
}

// undoing is the heal that calls each function.
func undoing(undo ...func()) heal {
	return func() error {
		for _, f := range undo {
			f()
		}
		return nil
	}
}
