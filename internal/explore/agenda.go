package explore

import (
	"context"
	"slices"
	"sync"

	"github.com/lockpick/lockpick/internal/store"
)

// agenda hands trials out, likeliest first, while what they show adds more. It has two lanes: faults
// on clients are bound by the CPU, and cohorts mostly wait for a failover, so each fills the other's gaps.
// The explorer's lock guards it.
type agenda struct {
	changed          *sync.Cond
	store            store.Store
	clients, servers lane
	recorded         bool // every trial of depth 1 has been added
	deep             bool // every one on clients has been handed out
	out              int  // trials and batches that have been handed out, and may yet add more
}

// lane is the trials that are ready, and the frontier that follows them.
type lane struct {
	ready []*trial
	frontier
}

func newAgenda(lock sync.Locker, s store.Store, moves []move) *agenda {
	a := &agenda{
		changed: sync.NewCond(lock), store: s,
		clients: lane{frontier: newFrontier()}, servers: lane{frontier: newFrontier()},
	}
	for _, m := range moves {
		if m.fault.Server == "" && !m.stale {
			a.clients.moves = append(a.clients.moves, m)
		} else {
			// The last, such as a wipe, are those that a store is built to bear alone, and not on top of another.
			a.servers.moves = slices.Insert(a.servers.moves, 0, m)
		}
	}
	return a
}

func (a *agenda) change(f func()) {
	a.changed.L.Lock()
	defer a.changed.L.Unlock()
	f()
	a.changed.Broadcast()
}

func (a *agenda) add(trials []*trial) {
	a.change(func() {
		for _, t := range trials {
			l := &a.clients
			if t.scenario.OnServers() >= 0 {
				l = &a.servers
			}
			l.ready = append(l.ready, t)
		}
		slices.SortStableFunc(a.clients.ready, func(x, y *trial) int { return x.cost - y.cost })
	})
}

// nextOnClients hands out one trial, since a likelier one may be added before the next is wanted.
func (a *agenda) nextOnClients(ctx context.Context) (t *trial) {
	l := &a.clients
	a.handOut(ctx, func() bool {
		if len(l.ready) == 0 && a.recorded {
			if l.ready = l.follow(1, a.store); !a.deep {
				a.deep = true
				a.changed.Broadcast()
			}
		}
		if len(l.ready) > 0 {
			t, l.ready = l.ready[0], l.ready[1:]
		}
		return t != nil
	})
	return t
}

// nextOnServers hands out nothing until the likelier trials on clients are under way, which servers
// that start would slow down.
func (a *agenda) nextOnServers(ctx context.Context) (batch []*trial) {
	l := &a.servers
	a.handOut(ctx, func() bool {
		if a.deep {
			if batch, l.ready = l.ready, nil; batch == nil {
				batch = l.follow(3*cohortSize, a.store)
			}
		}
		return batch != nil
	})
	return batch
}

// handOut waits until take gets something, for which done must then be called, or there can be no more.
func (a *agenda) handOut(ctx context.Context, take func() bool) {
	defer context.AfterFunc(ctx, func() { a.change(func() {}) })()
	a.change(func() {
		for ; ctx.Err() == nil; a.changed.Wait() {
			if take() {
				a.out++
				return
			}
			if a.recorded && a.out+len(a.clients.ready)+len(a.servers.ready)+a.clients.Len()+a.servers.Len() == 0 {
				return
			}
		}
	})
}

func (a *agenda) done() { a.change(func() { a.out-- }) }
