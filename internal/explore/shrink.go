package explore

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/scenarios"
)

// idleTwins are what the faults that need a message come to without one.
var idleTwins = map[string]string{"drop": "cut", "delay": "partition"}

func (e *Explorer) withoutEachFault(s scenarios.Scenario) (variants []scenarios.Scenario) {
	for i, step := range s.Steps {
		if step.IsFault() {
			variants = append(variants, e.without(s, []int{i})...)
		}
	}
	return variants
}

// simpler lists a hit's trial without each of its faults, with a client cut off in place of a fault on
// servers, and with its latest fault at an idle moment.
func (e *Explorer) simpler(h hit) []scenarios.Scenario {
	t := h.trial
	steps, variants := t.scenario.Steps, e.withoutEachFault(t.scenario)
	// Servers that keep their clients' sessions through a fault can do no more to a client than cut it off.
	if i := t.scenario.OnServers(); i >= 0 && h.Inferred() && !e.job.Store.Expiring {
		for _, c := range t.scenario.Clients {
			if steps[i].At == nil || c.Name == steps[i].Client {
				cutOff := scenarios.Step{Do: "partition", Client: c.Name, At: steps[i].At, For: leases(2)}
				variants = append(variants, t.scenario.WithSteps(slices.Replace(slices.Clone(steps), i, i+1, cutOff)))
			}
		}
	}
	if h.Inferred() {
		return variants // At an idle moment, the fault could set off another bug, whose id would hide this one.
	}
	// A hit that has been simplified before may have lost steps.
	if t.depth > 0 && t.next <= len(steps) && t.fault < t.next && steps[t.fault].At != nil {
		idle := steps[t.fault]
		idle.Do, idle.At = cmp.Or(idleTwins[idle.Do], idle.Do), nil
		if idle.Server != "" {
			idle.Client = ""
		}
		moved := slices.Concat(steps[:t.fault], steps[t.fault+1:t.next], []scenarios.Step{idle}, steps[t.next:])
		variants = append(variants, t.scenario.WithSteps(moved))
	}
	return variants
}

// without returns the scenario less some steps, or nothing if that is no scenario that the recipe can run.
func (e *Explorer) without(s scenarios.Scenario, cut []int) []scenarios.Scenario {
	var steps []scenarios.Step
	for i, step := range s.Steps {
		if !slices.Contains(cut, i) {
			steps = append(steps, step)
		}
	}
	s = s.WithSteps(steps)
	if _, err := scenarios.Parse("", scenarios.Marshal(s), e.vocabulary); err != nil {
		return nil
	}
	if _, err := runner.NewJob(s, e.Recipe, scenarios.Settings{}); err != nil {
		return nil
	}
	return []scenarios.Scenario{s}
}

// cuts lists the sets of steps that might go: each client's, each tail, each acquire with its
// release, and each step alone.
func cuts(s scenarios.Scenario) (cuts [][]int) {
	where := func(from int, wanted func(scenarios.Step) bool) (found []int) {
		for i := from; i < len(s.Steps); i++ {
			if wanted(s.Steps[i]) {
				found = append(found, i)
			}
		}
		return found
	}
	for _, c := range s.Clients {
		cuts = append(cuts, where(0, func(step scenarios.Step) bool { return step.Client == c.Name }))
	}
	for i, step := range s.Steps {
		if i+1 < len(s.Steps) {
			cuts = append(cuts, where(i, func(scenarios.Step) bool { return true }))
		}
		releases := where(i, func(r scenarios.Step) bool {
			return r.Do == scenarios.Release && r.Client == step.Client && r.Mode == step.Mode
		})
		if step.Do == scenarios.Acquire && len(releases) > 0 {
			cuts = append(cuts, []int{i, releases[0]})
		}
		cuts = append(cuts, []int{i})
	}
	return cuts
}

// test is a further demand on a variant in which a violation has come back.
type test func(hit) (passes bool, err error)

// shrink removes steps for as long as the same violation comes back every time. Each round tries all
// cuts side by side, and with them the shortest scenario that the last round's good cuts suggest.
func (e *Explorer) shrink(ctx context.Context, h hit, further test) (hit, error) {
	var hunch []scenarios.Scenario
	for {
		variants, tried := hunch, make([][]int, len(hunch))
		for _, cut := range cuts(h.scenario) {
			for _, s := range e.without(h.scenario, cut) {
				variants, tried = append(variants, s), append(tried, cut)
			}
		}
		best, steady, err := e.choose(ctx, h, variants, further)
		if best == nil || len(best.scenario.Steps) >= len(h.scenario.Steps) {
			return h, err
		}
		var good []int
		for _, i := range steady {
			good = append(good, tried[i]...)
		}
		hunch, h = e.without(h.scenario, good), *best
	}
}

// choose lists the variants in which a hit comes back every time, and returns the shortest of them that
// passes a further test, or nil.
func (e *Explorer) choose(ctx context.Context, h hit, variants []scenarios.Scenario, further test) (best *hit, steady []int, err error) {
	const times = 3
	results, err := e.recurrences(ctx, h, variants, times)
	if err != nil {
		return nil, nil, err
	}
	for i, r := range results {
		if len(r.hits) == times {
			steady = append(steady, i)
		}
	}
	slices.SortStableFunc(steady, func(i, j int) int { return len(variants[i].Steps) - len(variants[j].Steps) })
	for _, i := range steady {
		// The history that is saved must fail by itself.
		hits := results[i].hits
		if shown := slices.IndexFunc(hits, func(h hit) bool { return !h.outcome.Report.Strained }); shown >= 0 {
			if passes, err := further(hits[shown]); err != nil {
				return nil, nil, err
			} else if passes {
				return &hits[shown], steady, nil
			}
		}
	}
	return nil, steady, nil
}
