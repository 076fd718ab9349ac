package compare

import (
	"fmt"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

const (
	sprint       = 2 * time.Second // how long speed is measured, after a warm-up as long
	outage       = 3 * time.Second // how long the leader stays down
	gapContender = 3               // how many clients ask for the lock across a fault
)

func (p *Plan) method() []string {
	return []string{
		fmt.Sprintf("speed: %d clients take one lock for %s with no pause, after a warm-up; a handoff is any grant", p.Clients, sprint),
		"fairness: Jain's index of the clients' grants; 1 is an equal share",
		fmt.Sprintf("unavailable: the longest gap between grants to %d clients; the leader stays down for %s, and Redis has Sentinel", gapContender, outage),
		"a scenario's own lease and topology, where it has them, beat these",
	}
}

func (p *Plan) planCosts(column *result.Contender, r recipes.Recipe) error {
	speed := scenarios.Scenario{Name: "warm-up", Workload: &scenarios.Workload{Clients: p.Clients, Resources: 1, Duration: sprint, Plain: true}}
	job, err := p.job(speed, r)
	if err != nil {
		return err
	}
	p.costs = append(p.costs, task{job, func(result.Run) {}})
	job.Scenario.Name = "speed"
	p.costs = append(p.costs, task{job, func(run result.Run) { column.Settings, column.Speed = run.Settings, run.Measures }})
	if !r.Kind.Locks() {
		return nil
	}
	gap := func(into **float64, name, topology string, fault scenarios.Step, wait scenarios.Span) {
		job, err := p.job(scenarios.Scenario{
			Name: name, Settings: scenarios.Settings{Topology: topology},
			Workload: &scenarios.Workload{Clients: gapContender, Resources: 1, Duration: time.Second, Hold: 2 * time.Millisecond, Plain: true},
			Steps: []scenarios.Step{
				{Do: scenarios.Sleep, For: scenarios.Span{Fixed: 300 * time.Millisecond}}, fault, {Do: scenarios.Sleep, For: wait},
			},
		}, r)
		if err == nil { // Otherwise the recipe has no such cost.
			p.costs = append(p.costs, task{job, func(run result.Run) {
				if run.Measures != nil && run.Faults > 0 && run.HoldsAfterFault > 0 {
					*into = &run.Measures.LongestGap
				}
			}})
		}
	}
	gap(&column.AfterFailover, "failover-gap", "sentinel", scenarios.Step{Do: "kill", Server: scenarios.Leader}, scenarios.Span{Fixed: outage})
	gap(&column.AfterHolderDeath, "holder-death-gap", "", scenarios.Step{Do: history.Crash, Client: scenarios.Holder}, scenarios.Span{})
	return nil
}
