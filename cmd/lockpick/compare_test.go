package main

import (
	"reflect"
	"slices"
	"testing"

	"github.com/lockpick/lockpick/internal/report"
	"github.com/lockpick/lockpick/internal/result"
)

func TestCompare(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	all := s.result(0, "compare", "zk-deaf", "redis", "--scenario", "paused-holder", "--scenario", "ghost-node", "--rtt", "4ms")
	c := all.Comparison
	zk, redis := c.Recipes[0], c.Recipes[1]
	if want := []result.Cell{{Scenario: "paused-holder", Verdict: "pass", LostUpdates: 1}, {Scenario: "ghost-node", Lacks: "create reply"}}; !reflect.DeepEqual(redis.Cells, want) {
		t.Errorf("redis has %+v, want %+v", redis.Cells, want)
	}
	for _, r := range c.Recipes {
		// A failover can set off a bug of the library that stops every grant, and the gap then has no end.
		stalled := slices.ContainsFunc(all.Runs, func(run result.Run) bool {
			return run.Recipe == r.Recipe && run.Scenario == "failover-gap" && run.HoldsAfterFault == 0 && len(run.Violations) > 0
		})
		if r.Speed == nil || (r.AfterFailover == nil) != stalled || r.AfterHolderDeath == nil {
			t.Fatalf("%s lacks a cost: %+v", r.Recipe, r)
		}
		if *r.AfterHolderDeath < 900 {
			t.Errorf("%s got over a dead holder in %v ms, less than its lease", r.Recipe, *r.AfterHolderDeath)
		}
		if r.Speed.AcquireP50 < 4 {
			t.Errorf("%s acquires in %v ms, less than a round trip", r.Recipe, r.Speed.AcquireP50)
		}
	}
	if zk.Speed.WakeupsPerHandoff == 0 || redis.Speed.WakeupsPerHandoff != 0 {
		t.Errorf("wake-ups: %v with watches, %v with polling", zk.Speed.WakeupsPerHandoff, redis.Speed.WakeupsPerHandoff)
	}
	c.Recipes[1].Recipe = "a|b<i>"
	s.contains(report.ComparisonMarkdown(c), "| paused-holder | FAIL ", "| pass, 1 lost update |", "n/a: no create reply", `a\|b\<i\>`, "rtt 4ms", "not tested: ")
}
