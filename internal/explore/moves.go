package explore

import (
	"slices"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/nemesis"
	"github.com/lockpick/lockpick/scenarios"
)

func leases(n float64) scenarios.Span { return scenarios.Span{Leases: n} }

// move is one way to use a fault at a point.
type move struct {
	fault scenarios.Step
	// where says which points it is for.
	where func(point) bool
	// ends lists the ways in which it can end. A fault that is over at once has none.
	ends func(steps []scenarios.Step, p point) []end
	// stale puts the point's client on a follower that goes on serving once it is cut off.
	stale bool
}

// end is what a script does about a lasting fault, before one of its steps.
type end struct {
	before int
	steps  []scenarios.Step
	// hurried leaves out the awaits of the fault's victim on the way, which would outlast the fault.
	hurried bool
}

func anywhere(point) bool     { return true }
func atMessages(p point) bool { return p.at != nil }
func whenIdle(p point) bool   { return p.at == nil }
func atAnswers(p point) bool  { return p.at != nil && p.at.Kind != network.Request }

// beforeServers leaves out replies and events, which have left the servers already: a fault on those
// then is one just before the client's next request, or at the idle moment that follows.
func beforeServers(p point) bool { return !atAnswers(p) }

// movesFor lists the moves that a cluster has a place for, likeliest to break a lock first.
//
// Just after one message is just before the next, for all but a cut, which tells the client at once.
// A cut just before a message is a drop.
func movesFor(s store.Store, layout store.Layout) []move {
	fault := func(name string) scenarios.Step { return scenarios.Step{Do: name} }
	lasting := func(name string, length scenarios.Span) scenarios.Step { return scenarios.Step{Do: name, For: length} }
	onLeader := func(name string, length scenarios.Span) scenarios.Step {
		return scenarios.Step{Do: name, Server: scenarios.Leader, For: length}
	}
	// A client takes two leases and a reconnect to give a session up, and the server a lease more.
	lingering := scenarios.Span{Leases: 2, Fixed: time.Second}
	outlastSession := outlast(scenarios.Span{Leases: 3.3, Fixed: time.Second})
	moves := []move{
		{fault: fault("drop"), where: atMessages},
		{fault: lasting("partition", leases(1.5)), where: whenIdle, ends: blockingEnds},
		{fault: lasting("linger", lingering), where: whenIdle, ends: outlastSession},
		{fault: fault(history.Expire), where: anywhere},
		{fault: lasting("delay", leases(1.5)), where: atMessages, ends: everyEnd},
		{fault: scenarios.Step{Do: "cut", At: &scenarios.Point{After: true}}, where: atAnswers},
		{fault: fault("cut"), where: whenIdle},
		{fault: fault(history.Crash), where: anywhere},
		{fault: lasting(history.Pause, leases(1.5)), where: anywhere, ends: outlastLast},
		{fault: lasting("partition", leases(1.5)), where: atMessages, ends: blockingEnds},
		{fault: lasting("linger", lingering), where: atMessages, ends: outlastSession},
		{fault: onLeader("kill", leases(1.5)), where: beforeServers, ends: outlast(leases(1.5))},
		{fault: onLeader("isolate", leases(2)), where: beforeServers, ends: outlastLast},
		{fault: onLeader("freeze", leases(1.5)), where: beforeServers, ends: outlast(leases(1.5))},
	}
	if layout.Voters > 1 {
		moves = append(moves, move{fault: onLeader("wipe", scenarios.Span{Fixed: 20 * time.Millisecond}), where: beforeServers, ends: outlast(leases(0.5))})
	}
	if layout.Voters > 1 && !layout.Peers { // A client can do without one of independent servers for good.
		moves = slices.Insert(moves, 2, move{fault: scenarios.Step{Do: "partition", From: scenarios.Follower}, where: anywhere})
	}
	if s.Stale != nil {
		moves = append(moves, move{fault: lasting("isolate", leases(2)), where: whenIdle, ends: outlast(leases(2)), stale: true})
	}
	return slices.DeleteFunc(moves, func(m move) bool {
		step := m.fault
		if m.stale {
			step.Server = scenarios.Follower
		}
		return nemesis.Lack(step, layout) != ""
	})
}

func sleep(length scenarios.Span) scenarios.Step {
	return scenarios.Step{Do: scenarios.Sleep, For: length}
}

// healed ends a fault early, and gives what it held back the time to do its harm.
func healed(before int, hurried bool) end {
	return end{before, []scenarios.Step{{Do: scenarios.Heal, Healing: scenarios.All}, sleep(leases(0.15))}, hurried}
}

// outlast has everyone stay as they are until the fault has ended by itself.
func outlast(length scenarios.Span) func([]scenarios.Step, point) []end {
	return func(_ []scenarios.Step, p point) []end {
		return []end{{before: p.next, steps: []scenarios.Step{sleep(length)}}}
	}
}

// othersSteps lists the places in a script from the point up to its client's next call. A fault that
// stops the client dead has nothing to add past there: that call's own points cover it.
func othersSteps(steps []scenarios.Step, p point) (places []int) {
	for i := p.next; ; i++ {
		if i == p.next || isCall(steps[i-1]) {
			places = append(places, i)
		}
		if i == len(steps) || isCall(steps[i]) && steps[i].Client == p.client {
			return places
		}
	}
}

// outlastLast lets the others get as far as they can, and then outlasts the lease.
func outlastLast(steps []scenarios.Step, p point) []end {
	places := othersSteps(steps, p)
	return []end{{places[len(places)-1], []scenarios.Step{sleep(leases(1.6))}, true}}
}

// blockingEnds ends a fault before each step of the others, at once or after the lease has run out.
func blockingEnds(steps []scenarios.Step, p point) (ends []end) {
	for _, place := range othersSteps(steps, p) {
		ends = append(ends, end{place, []scenarios.Step{sleep(leases(1.7))}, true}, healed(place, true))
	}
	return ends
}

// everyEnd ends a fault after each later step. A client may well carry on past one late message,
// and if it cannot, the fault runs out while the script waits for it.
func everyEnd(steps []scenarios.Step, p point) (ends []end) {
	for i := p.next; i <= len(steps); i++ {
		if i > p.next && steps[i-1].Client != "" && !steps[i-1].IsFault() {
			ends = append(ends, healed(i, false))
		}
	}
	return append(ends, end{before: p.next, steps: []scenarios.Step{sleep(leases(1.7))}})
}

// trialsAt returns the trials that make the move at a point of a parent.
func (m move) trialsAt(parent *trial, p point, s store.Store) (trials []*trial) {
	if !m.where(p) {
		return nil
	}
	base, fault := parent.scenario, m.fault
	if fault.At = nil; p.at != nil {
		fault.At = new(*p.at)
		fault.At.After = m.fault.At != nil
	}
	if fault.Server == "" && !m.stale || p.at != nil {
		fault.Client = p.client
	}
	if m.stale {
		fault.Server = p.client
		base.Settings = base.Over(scenarios.Settings{Set: s.Stale(base.Lease)})
		base.Clients = slices.Clone(base.Clients)
		for i, c := range base.Clients {
			base.Clients[i].On = map[bool]string{true: scenarios.Follower, false: scenarios.Leader}[c.Name == p.client]
		}
	}
	ends := []end{{before: p.next}}
	if m.ends != nil {
		ends = m.ends(base.Steps, p)
	}
	for _, e := range ends {
		meanwhile := slices.DeleteFunc(slices.Clone(base.Steps[p.next:e.before]), func(s scenarios.Step) bool {
			return e.hurried && s.Do == scenarios.Await && s.Client == p.client
		})
		steps := slices.Concat(base.Steps[:p.arm], []scenarios.Step{fault}, base.Steps[p.arm:p.next], meanwhile, e.steps, base.Steps[e.before:])
		trials = append(trials, &trial{
			scenario: base.WithSteps(steps), script: parent.script, depth: parent.depth + 1,
			fault: p.arm, next: p.next + 1, distance: p.distance,
		})
	}
	return trials
}
