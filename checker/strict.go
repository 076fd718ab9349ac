package checker

import (
	"fmt"
	"slices"

	"github.com/lockpick/lockpick/history"
)

// mutex follows one lock by Knossos's model: acquires and releases must fall into an order in which
// they alternate, whoever made them. Failed calls are left out, and unknown ones may be.
//
// No search is needed. Nothing is lost by letting each call take effect as late as it can, when it
// returns. If the lock is then in the wrong state, a call of the other sort must have slipped in
// just before: a debt. The best call to pay it is the first to return of those then pending, and
// failing that an unknown one, which can wait for ever.
type mutex struct {
	holder             *call // nil when the lock is free
	acquires, releases ledger
}

// ledger is the calls of one sort that can still pay a debt, and the debts. All are oldest first.
type ledger struct {
	pending, unknown []int64 // positions of invocations
	debts            []debt
}

type debt struct {
	call   *call // whose return ran it up
	at     instant
	holder *call
}

// watchStrict is exclusion for a lock that never expires.
func watchStrict(j judge) watcher {
	mutexes := table[*lock, mutex]{}
	var order []*mutex
	return watcher{
		observe: func(m *moment) {
			if m.call == nil {
				return
			}
			if mutexes[m.lock] == nil {
				order = append(order, mutexes.of(m.lock))
			}
			j.noteContention(m)
			x := mutexes[m.lock]
			x.observe(m.call, j.now)
			x.acquires.collect(j)
			x.releases.collect(j)
		},
		finish: func() {
			for _, x := range order {
				for _, l := range []*ledger{&x.acquires, &x.releases} {
					l.unknown, l.pending = slices.Concat(l.unknown, l.pending), nil
					slices.Sort(l.unknown)
					l.collect(j)
				}
			}
		},
	}
}

func (x *mutex) observe(c *call, now instant) {
	acquire := c.f == history.Acquire
	own, other := &x.acquires, &x.releases
	if !acquire {
		own, other = other, own
	}
	if c.pending() {
		own.pending = append(own.pending, c.invoked.pos)
		return
	}
	own.pending = without(own.pending, c.invoked.pos)
	switch c.outcome {
	case history.Fail:
		return
	case history.Info:
		i, _ := slices.BinarySearch(own.unknown, c.invoked.pos)
		own.unknown = slices.Insert(own.unknown, i, c.invoked.pos)
		return
	}
	if i := slices.IndexFunc(own.debts, func(d debt) bool { return c.invoked.before(d.at) }); i >= 0 {
		own.debts = slices.Delete(own.debts, i, i+1)
		return
	}
	if acquire == (x.holder != nil) {
		other.debts = append(other.debts, debt{c, now, x.holder})
	}
	if x.holder = nil; acquire {
		x.holder = c
	}
}

// collect settles the debts that no pending call can pay any more.
func (l *ledger) collect(j judge) {
	for ; len(l.debts) > 0; l.debts = l.debts[1:] {
		d := l.debts[0]
		switch {
		case len(l.pending) > 0 && l.pending[0] < d.at.pos:
			return
		case len(l.unknown) > 0 && l.unknown[0] < d.at.pos:
			l.unknown = l.unknown[1:]
		default:
			j.report(breach{at: d.at, lock: d.call.lock, client: d.call.client, call: d.call, tell: d.tell})
		}
	}
}

func (d debt) tell() telling {
	who := d.call.client.name
	if d.holder == nil {
		return telling{
			message: who + " released a lock that no acquire can have taken",
			last:    "released, although the lock was free",
		}
	}
	holder := d.holder.client.name
	return telling{
		message: fmt.Sprintf("%s was granted the lock although no release can have freed it since %s took it", who, holder),
		last:    fmt.Sprintf("granted, although no release has taken effect since %s was", holder),
		calls:   []*call{d.holder},
	}
}
