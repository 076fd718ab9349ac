package checker

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// The budget of a counter's history. Past it, the verdict is inconclusive.
const (
	// mostUnknown is how many adds of unknown outcome may be left to explain a gap. So many explain anything.
	mostUnknown = 10_000
	// mostReadings is how many calls may return while an earlier one is still out.
	mostReadings = 50_000
)

// reading is an add or a get that returned a value. A counter only rises, so the values give the
// one order that the calls can have had, and porcupine has nothing to search.
type reading struct {
	call  *call
	value int64
}

func (r reading) adds() int64 {
	if r.call.f == history.Add {
		return 1
	}
	return 0
}

// tally is the state of count's model.
type tally struct {
	last    reading
	reached int64   // the earliest position at which the counter can have had that value
	unknown []int64 // the invocations of the adds that may yet take effect, oldest first
}

// countBook is one counter's calls that are not judged yet.
type countBook struct {
	tally
	pending  []*call
	readings []reading
	spent    bool    // it has gone past its budget
	overdue  []*call // that were taken for lost while they were still out
	waiting  int     // how many readings were left when it was last judged
}

// watchCount finds a counter that is not linearizable, as when one call adds twice.
func watchCount(j judge) watcher {
	if j.terms.Kind != recipes.Counter {
		return watcher{}
	}
	books := table[*lock, countBook]{}
	var order []*countBook
	return watcher{
		observe: func(m *moment) {
			if m.lock == nil || m.meaning == nothing {
				return
			}
			if books[m.lock] == nil {
				order = append(order, books.of(m.lock))
			}
			if b := books[m.lock]; !b.spent {
				b.observe(j, m)
				b.keepToBudget(j)
			}
		},
		finish: func() {
			for _, b := range order {
				for len(b.pending) > 0 {
					b.lose(b.pending[0])
				}
				b.judge(j)
				b.judgeUnknown(j)
			}
		},
	}
}

func (b *countBook) observe(j judge, m *moment) {
	value, whole := m.Value.Int()
	switch {
	case m.meaning == invoked:
		b.pending = append(b.pending, m.call)
	case m.meaning == crashed && slices.Contains(b.overdue, m.client.call):
	case slices.Contains(b.overdue, m.call):
		if b.overdue = without(b.overdue, m.call); m.Type != history.Info {
			j.doubt("a call of the counter returned too late to be compared with those meanwhile")
		}
	case m.meaning == crashed && m.client.call.pending():
		b.lose(m.client.call)
	case m.meaning == crashed:
	case m.Type == history.Fail:
		b.pending = without(b.pending, m.call)
	case m.Type == history.OK && whole:
		j.exercise()
		b.pending = without(b.pending, m.call)
		if b.readings = append(b.readings, reading{m.call, value}); len(b.readings) > 2*b.waiting+j.unjudged.batch {
			b.judge(j)
		}
	default:
		b.lose(m.call)
	}
}

func (b *countBook) keepToBudget(j judge) {
	if len(b.readings) > mostReadings || len(b.unknown) > 2*mostUnknown {
		for b.judge(j); len(b.readings) > mostReadings/2; b.judge(j) {
			b.overdue = append(b.overdue, b.pending[0])
			b.lose(b.pending[0])
		}
		if b.judgeUnknown(j); b.spent {
			*b = countBook{spent: true}
		}
	}
}

func (b *countBook) judgeUnknown(j judge) {
	if len(b.unknown) > mostUnknown {
		b.spent = true
		j.doubt(fmt.Sprintf("over %d adds have an unknown outcome, which would explain any count", mostUnknown))
	}
}

// lose takes a call's outcome for unknown.
func (b *countBook) lose(c *call) {
	if b.pending = without(b.pending, c); c.f == history.Add {
		i, _ := slices.BinarySearch(b.unknown, c.invoked.pos)
		b.unknown = slices.Insert(b.unknown, i, c.invoked.pos)
	}
}

// judge takes the readings up to the highest that returned before any pending call began.
func (b *countBook) judge(j judge) {
	slices.SortFunc(b.readings, func(x, y reading) int {
		return cmp.Or(cmp.Compare(x.value, y.value), cmp.Compare(y.adds(), x.adds()), cmp.Compare(x.call.invoked.pos, y.call.invoked.pos))
	})
	settled := 0
	for i, r := range b.readings {
		if len(b.pending) == 0 || r.call.ended.before(b.pending[0].invoked) {
			settled = i + 1
		}
	}
	b.tally = decide(count, b.tally, b.readings[:settled], func(t tally, r reading) { reportCount(j, t, r) })
	b.readings = slices.Delete(b.readings, 0, settled)
	b.waiting = len(b.readings)
}

// count lets each call take effect as early as it can. Adds of unknown outcome fill the gaps.
func count(t tally, r reading) (tally, bool) {
	gap := r.value - r.adds() - t.last.value
	if gap < 0 {
		return t, false
	}
	filled := min(gap, int64(len(t.unknown)))
	next := tally{r, max(t.reached, r.call.invoked.pos), t.unknown[filled:]}
	if filled > 0 {
		next.reached = max(next.reached, t.unknown[filled-1])
	}
	allowed := filled == gap && next.reached < r.call.ended.pos
	next.reached = min(next.reached, r.call.ended.pos-1) // so that one violation does not lead to others
	return next, allowed
}

func reportCount(j judge, t tally, r reading) {
	c := r.call
	mechanism := "count/count-goes-back"
	if r.value > t.last.value+r.adds() {
		mechanism = "count/adds-twice"
	}
	j.report(breach{at: instant{c.ended.pos + 1, c.ended.time}, lock: c.lock, client: c.client, call: c, mechanism: mechanism, tell: func() telling {
		why := "no order of the calls gives that"
		switch most := t.last.value + r.adds() + int64(len(t.unknown)); {
		case r.value > most:
			why = fmt.Sprintf("the adds can have made only %d: one added twice", most)
		case r.value-r.adds() < t.last.value && t.last.call != nil:
			why = fmt.Sprintf("%s's %s had it at %d", t.last.call.client.name, t.last.call.f, t.last.value)
		}
		return telling{
			message: fmt.Sprintf("%s's %s returned %d, but %s", c.client.name, c.f, r.value, why),
			last:    "but " + why,
			calls:   []*call{t.last.call},
		}
	}})
}
