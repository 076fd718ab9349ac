package explore

import (
	"slices"
	"sync"
)

// agenda hands trials out, likeliest move first, while more are being added.
type agenda struct {
	changed *sync.Cond
	trials  []*trial
	closed  bool
}

func newAgenda() *agenda { return &agenda{changed: sync.NewCond(new(sync.Mutex))} }

func (a *agenda) change(f func()) {
	a.changed.L.Lock()
	defer a.changed.L.Unlock()
	f()
	a.changed.Broadcast()
}

func (a *agenda) add(trials []*trial) {
	a.change(func() {
		a.trials = append(a.trials, trials...)
		slices.SortStableFunc(a.trials, func(x, y *trial) int { return x.move - y.move })
	})
}

// close says that no more will be added.
func (a *agenda) close() { a.change(func() { a.closed = true }) }

// next returns nil once the agenda is closed and empty.
func (a *agenda) next() (t *trial) {
	a.change(func() {
		for len(a.trials) == 0 && !a.closed {
			a.changed.Wait()
		}
		if len(a.trials) > 0 {
			t, a.trials = a.trials[0], a.trials[1:]
		}
	})
	return t
}
