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
	round = 1500
)

// frontier is the points that follow a fault, for a further one. Those in settings that have been
// seen least come first, which puts the messages that appear only during recovery before all others.
type frontier struct {
	seen  map[string]int
	leads []lead
}

// lead is a point of a trial, and the next move to make there.
type lead struct {
	parent *trial
	point  point
	rarity int
	move   int
}

// cost lets the likeliest moves at a common point go before the least likely at a rare one.
func (l lead) cost() int { return 3*l.rarity + l.move + 6*l.parent.depth }

func (f *frontier) Len() int           { return len(f.leads) }
func (f *frontier) Less(i, j int) bool { return f.leads[i].cost() < f.leads[j].cost() }
func (f *frontier) Swap(i, j int)      { f.leads[i], f.leads[j] = f.leads[j], f.leads[i] }
func (f *frontier) Push(l any)         { f.leads = append(f.leads, l.(lead)) }

func (f *frontier) Pop() any {
	last := f.leads[len(f.leads)-1]
	f.leads = slices.Delete(f.leads, len(f.leads)-1, len(f.leads))
	return last
}

func (f *frontier) familiar(p point) {
	if f.seen == nil {
		f.seen = map[string]int{}
	}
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
			heap.Push(f, lead{parent: t, point: p, rarity: rarity})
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
		for _, t := range e.moves[l.move].trialsAt(l.parent, l.point, e.job.Store) {
			// Waiting for a cohort would upset the timing of an earlier fault's messages.
			if key := string(scenarios.Marshal(t.scenario)); !seen[key] && (t.cohort() == "" || l.point.at == nil) {
				trials, seen[key] = append(trials, t), true
			}
		}
		if l.move++; l.move < len(e.moves) {
			heap.Push(f, l)
		}
	}
	return trials
}
