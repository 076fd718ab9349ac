package explore

import (
	"container/heap"
	"context"
	"slices"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/scenarios"
)

const (
	// ordinary is how often a setting counts as seen if the scripts reach it with no fault.
	ordinary = 6
	// mostAlike bounds the frontier: so many points are kept for each setting.
	mostAlike = 100
	// round is how many trials are taken from the frontier at a time, before what they show is added.
	round = 800
)

// frontier is the points that follow a fault, for a further one. Those in settings that have been
// seen least come first, which puts the messages that appear only during recovery before all others.
type frontier struct {
	// The moves on servers have leads of their own, or they would never get their turn.
	onClients, onServers []move
	seen                 map[string]int
	leads                []lead
}

// lead is a point of a trial, and the moves to make there in turn.
type lead struct {
	parent *trial
	point  point
	rarity int
	moves  []move
	made   int // how many of them have been
}

// cost lets the likeliest moves at a common point go before the least likely at a rare one.
func (l lead) cost() int { return 3*l.rarity + l.made + 6*l.parent.depth }

func (f *frontier) Len() int           { return len(f.leads) }
func (f *frontier) Less(i, j int) bool { return f.leads[i].cost() < f.leads[j].cost() }
func (f *frontier) Swap(i, j int)      { f.leads[i], f.leads[j] = f.leads[j], f.leads[i] }
func (f *frontier) Push(l any)         { f.leads = append(f.leads, l.(lead)) }

func (f *frontier) Pop() any {
	last := f.leads[len(f.leads)-1]
	f.leads = slices.Delete(f.leads, len(f.leads)-1, len(f.leads))
	return last
}

func newFrontier(moves []move) frontier {
	f := frontier{seen: map[string]int{}}
	for _, m := range moves {
		if m.fault.Server == "" && !m.stale {
			f.onClients = append(f.onClients, m)
		} else {
			// The last, such as a wipe, are those that a store is built to bear alone, and not on top of another.
			f.onServers = slices.Insert(f.onServers, 0, m)
		}
	}
	return f
}

func (f *frontier) familiar(p point) {
	f.seen[p.setting] = ordinary
}

// extend adds the points that came after a trial's latest fault.
func (f *frontier) extend(t *trial, o runner.Outcome) {
	fired := -1
	for i, e := range o.Events {
		if e.Process == history.Nemesis && e.Type == history.OK {
			fired = i
		}
	}
	if fired < 0 {
		return
	}
	for _, p := range pointsOf(t.scenario, o.Trace) {
		if rarity := f.seen[p.setting]; p.time > o.Events[fired].Time && rarity < mostAlike {
			f.seen[p.setting]++
			heap.Push(f, lead{parent: t, point: p, rarity: rarity, moves: f.onClients})
			// Waiting for a cohort would upset the timing of messages under an earlier fault.
			if p.at == nil {
				heap.Push(f, lead{parent: t, point: p, rarity: rarity, moves: f.onServers})
			}
		}
	}
}

// deepen follows the frontier until the budget or the frontier runs out.
func (e *Explorer) deepen(ctx context.Context) error {
	for trials := e.nextRound(); len(trials) > 0; trials = e.nextRound() {
		agenda := newAgenda()
		agenda.add(trials)
		agenda.close()
		if err := e.runAll(ctx, agenda); err != nil {
			return err
		}
	}
	return nil
}

func (e *Explorer) nextRound() (trials []*trial) {
	e.mu.Lock()
	defer e.mu.Unlock()
	seen := map[string]bool{}
	for f := &e.frontier; f.Len() > 0 && len(trials) < round; {
		l := heap.Pop(f).(lead)
		for _, t := range l.moves[l.made].trialsAt(l.parent, l.point, e.job.Store) {
			if key := string(scenarios.Marshal(t.scenario)); !seen[key] {
				trials, seen[key] = append(trials, t), true
			}
		}
		if l.made++; l.made < len(l.moves) {
			heap.Push(f, l)
		}
	}
	return trials
}
