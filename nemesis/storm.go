package nemesis

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/scenarios"
)

// Planned is one fault of a schedule.
type Planned struct {
	At   time.Duration
	Step scenarios.Step
	Pick int // chooses among the clients or servers that fit the step's role
}

// Plan draws the faults of a schedule from the seed alone. It deals them like cards, so that each
// is used once before any is used twice, and leaves out those that the cluster has no place for.
func Plan(seed int64, schedule scenarios.Nemesis, length time.Duration, layout store.Layout) (plan []Planned) {
	random := rand.New(rand.NewPCG(uint64(seed), math.MaxUint64))
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var deck []string
	for at := min(schedule.Every, length) / 2; at < length; at += schedule.Every {
		if len(deck) == 0 {
			deck = slices.Clone(schedule.Faults)
			random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		step := scenarios.Step{Do: deck[0]}
		deck = deck[1:]
		shape := Named(step.Do).Shape
		switch {
		case !shape.Client || shape.Server && random.IntN(3) == 0:
			step.Server = oneOf(scenarios.Leader, scenarios.Follower)
		case shape.Message:
			step.Client, step.At = scenarios.Anyone, &scenarios.Point{Kind: oneOf(network.Request, network.Reply), Nth: 1 + random.IntN(5)}
		default:
			step.Client = oneOf(scenarios.Holder, scenarios.Anyone)
		}
		if shape.Lasts {
			step.For.Leases = float64(2+random.IntN(17)) / 10
		}
		if shape.Direction {
			step.Direction = oneOf("", "", scenarios.In, scenarios.Out)
		}
		if shape.By {
			step.By = time.Duration(5+random.IntN(96)) * time.Millisecond
		}
		if step.Server != "" && Lack(step, layout) != "" {
			if step.Server = scenarios.Leader; shape.Client {
				step.Server, step.Client = "", scenarios.Anyone
			}
		}
		if pick := random.IntN(1 << 20); Lack(step, layout) == "" {
			plan = append(plan, Planned{at, step, pick})
		}
	}
	return plan
}

// Storm sets each fault of the plan at its time, whether or not the earlier ones have healed.
func (n *Nemesis) Storm(ctx context.Context, schedule scenarios.Nemesis, length time.Duration) error {
	var setting sync.WaitGroup
	defer setting.Wait()
	began := time.Now()
	for _, p := range Plan(n.group.Seed, schedule, length, n.group.Cluster.Layout) {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(p.At - time.Since(began)):
		}
		setting.Go(func() { n.set(p.Step, p.Pick, true) })
	}
	return n.failure()
}
