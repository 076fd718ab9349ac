package checker

import (
	"iter"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// simulation is clients that contend for locks, one random client's event at a time.
type simulation struct {
	seed                         uint64
	operations                   int
	clients, keys, permits       int
	reads                        float64 // the share of acquires
	slips                        float64 // how often the lock grants what it should not
	queued                       bool    // grants go by the order of asking, as a fair lock's do
	checks, header, disappointed bool    // the last lets acquires time out and checks say no
}

type simulated struct {
	next  history.Event // without its time
	mode  recipes.Mode
	held  bool
	place int // in the queue, or zero
}

func (s simulation) events() iter.Seq[history.Event] {
	return func(yield func(history.Event) bool) {
		random := rand.New(rand.NewPCG(s.seed, 0))
		var now time.Duration
		emit := func(e history.Event) bool {
			now += time.Microsecond
			e.Time = now
			return yield(e)
		}
		header := &history.Header{
			Kind: recipes.ReadWrite, Permits: s.permits, Lease: time.Minute,
			Promises: []recipes.Promise{recipes.Fair, recipes.Reentrant, recipes.Fenced},
		}
		if s.header && !emit(history.Event{Process: history.Runner, Type: history.Info, F: history.Begin, Header: header}) {
			return
		}
		clients := make([]simulated, s.clients)
		for i := range clients {
			key := "k" + strconv.Itoa(i%s.keys)
			clients[i].next = history.Event{Process: history.Process(i), Type: history.Invoke, F: history.Acquire, Key: key}
		}
		for left := s.operations; left > 0; {
			e, moved := s.step(random, clients, random.IntN(s.clients))
			if !moved {
				continue
			}
			if e.Type == history.OK && e.F == history.Acquire {
				e.Token = int64(now)
			}
			if e.Type != history.Invoke && e.F != history.Check {
				left--
			}
			if !emit(e) {
				return
			}
		}
		if s.header {
			emit(history.Event{Process: history.Runner, Type: history.Info, F: history.End})
		}
	}
}

func (s simulation) step(random *rand.Rand, clients []simulated, i int) (e history.Event, moved bool) {
	c := &clients[i]
	e = c.next
	sorry := s.disappointed && random.IntN(8) == 0
	c.next.Type = history.Invoke
	switch {
	case e.Type == history.Invoke:
		c.next.Type = history.OK
		if e.F == history.Acquire {
			if c.mode = recipes.Write; random.Float64() < s.reads {
				c.mode = recipes.Read
			}
			for _, o := range clients {
				c.place = max(c.place, o.place+1)
			}
		}
		c.held = c.held && e.F != history.Release
	case e.F == history.Release:
		c.next.F = history.Acquire
	case e.F == history.Check:
		if e.Value = history.Bool(!sorry); sorry || random.IntN(2) == 0 {
			c.next.F = history.Release
		}
	case s.free(clients, i) || random.Float64() < s.slips:
		if c.held, c.next.F = true, history.Release; s.checks {
			c.next.F = history.Check
		}
	case sorry:
		e.Type = history.Fail
	default:
		c.next = e
		return e, false
	}
	if e.Mode = c.mode; e.F == history.Acquire && e.Type != history.Invoke {
		c.place = 0
	}
	return e, true
}

func (s simulation) free(clients []simulated, i int) bool {
	rivals := 0
	for o := i % s.keys; o < len(clients) && rivals < s.permits; o += s.keys {
		ahead := s.queued && 0 < clients[o].place && clients[o].place < clients[i].place
		if (clients[o].held || ahead) && (clients[o].mode == recipes.Write || clients[i].mode == recipes.Write) {
			rivals++
		}
	}
	return rivals < s.permits
}
