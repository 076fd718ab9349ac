package explore

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/scenarios"
)

func TestAgendaEndsOnlyWhenNoTrialCanAddMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		on := func(server string, cost int) *trial {
			steps := []scenarios.Step{{Do: "cut", Server: server}, {Do: scenarios.Acquire, Client: "a"}}
			return &trial{scenario: scenarios.Scenario{Steps: steps}, cost: cost, depth: 1}
		}
		a := newAgenda(new(sync.Mutex), store.Store{}, movesFor(store.Store{}, store.Layout{Voters: 1}))
		a.add([]*trial{on("", 2), on(scenarios.Leader, 0), on("", 1)})
		a.change(func() { a.recorded = true })
		var cohorts, deeper []*trial
		var lanes sync.WaitGroup
		lanes.Go(func() {
			for batch := a.nextOnServers(t.Context()); batch != nil; batch = a.nextOnServers(t.Context()) {
				cohorts = append(cohorts, batch...)
				a.done()
			}
		})
		first, second := a.nextOnClients(t.Context()), a.nextOnClients(t.Context())
		if synctest.Wait(); first.cost != 1 || second.cost != 2 || len(cohorts) > 0 {
			t.Fatalf("the first trials cost %d and %d, and %d cohorts came before them", first.cost, second.cost, len(cohorts))
		}
		a.done()
		lanes.Go(func() {
			for next := a.nextOnClients(t.Context()); next != nil; next = a.nextOnClients(t.Context()) {
				deeper = append(deeper, next)
				a.done()
			}
		})
		synctest.Wait()
		// The last trial that is out shows a new point, long after both lanes have run dry.
		a.change(func() {
			idle := point{client: "a", arm: 2, next: 2}
			a.clients.offer(second, idle)
			a.servers.offer(second, idle)
		})
		a.done()
		lanes.Wait()
		if len(deeper) == 0 || len(cohorts) < 2 || slices.ContainsFunc(deeper, func(t *trial) bool { return t.depth != 2 }) {
			t.Errorf("it led to %d trials on clients, and %d on servers", len(deeper), len(cohorts)-1)
		}
	})
}
