package explore

import (
	"container/heap"
	"slices"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/scenarios"
)

const (
	// ordinary is how often a setting counts as seen if the scripts reach it with no fault.
	ordinary = 6
	// mostAlike bounds the frontier: so many points are kept for each setting.
	mostAlike = 100
)

// frontier is the points that follow a fault, for a further one. Those in settings that have been
// seen least come first, which puts the messages that appear only during recovery before all others.
type frontier struct {
	moves []move
	seen  map[string]int
	leads []lead
}

// lead is a point of a trial, at which to make the moves in turn.
type lead struct {
	parent *trial
	point  point
	rarity int
	made   int // how many of the moves have been made there
}

// cost also counts the steps since the earlier fault, whose effects wear off.
func (l lead) cost() int {
	return cost(l.rarity, l.made) + 6*l.parent.depth + max(0, l.point.next-l.parent.next)
}

// cost lets the likeliest moves at a common point go before the least likely at a rare one.
func cost(rarity, rank int) int { return 3*rarity + rank }

func (f *frontier) Len() int           { return len(f.leads) }
func (f *frontier) Less(i, j int) bool { return f.leads[i].cost() < f.leads[j].cost() }
func (f *frontier) Swap(i, j int)      { f.leads[i], f.leads[j] = f.leads[j], f.leads[i] }
func (f *frontier) Push(l any)         { f.leads = append(f.leads, l.(lead)) }

func (f *frontier) Pop() any {
	last := f.leads[len(f.leads)-1]
	f.leads = slices.Delete(f.leads, len(f.leads)-1, len(f.leads))
	return last
}

func newFrontier() frontier { return frontier{seen: map[string]int{}} }

func (f *frontier) offer(t *trial, p point) {
	if rarity := f.seen[p.setting]; rarity < mostAlike {
		f.seen[p.setting]++
		heap.Push(f, lead{parent: t, point: p, rarity: rarity})
	}
}

// follow takes about so many trials from the frontier.
func (f *frontier) follow(count int, s store.Store) (trials []*trial) {
	seen := map[string]bool{}
	for f.Len() > 0 && len(trials) < count {
		l := heap.Pop(f).(lead)
		for _, t := range f.moves[l.made].trialsAt(l.parent, l.point, s) {
			if key := string(scenarios.Marshal(t.scenario)); !seen[key] {
				trials, seen[key] = append(trials, t), true
			}
		}
		if l.made++; l.made < len(f.moves) {
			heap.Push(f, l)
		}
	}
	return trials
}

// familiar notes a point that the scripts reach with no fault.
func (a *agenda) familiar(p point) {
	a.clients.seen[p.setting] = max(a.clients.seen[p.setting], ordinary)
}

// extend adds the points that came after a trial's latest fault.
func (a *agenda) extend(t *trial, o runner.Outcome) {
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
		if p.time <= o.Events[fired].Time {
			continue
		}
		a.clients.offer(t, p)
		// Waiting for a cohort would upset the timing of messages under an earlier fault.
		if p.at == nil {
			a.servers.offer(t, p)
		}
	}
}
