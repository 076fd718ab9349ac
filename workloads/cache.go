package workloads

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

// cache is a database of one value, its version, and a cache of that. Only the lock keeps them in step.
type cache struct {
	mu       sync.Mutex
	database int64
	cached   *int64
}

func usesCache(s scenarios.Scenario) bool {
	return s.Workload != nil && s.Workload.Cache ||
		slices.ContainsFunc(s.Steps, func(step scenarios.Step) bool { return step.Do == scenarios.Update })
}

// guarded changes the cache or the database if the client says that it holds. Nothing else touches
// them between the answer and the change, so no delay in the harness can make the cache stale.
func (c *Client) guarded(mode recipes.Mode, change func(*cache)) bool {
	h, store := c.hold(mode), &c.resource.cache
	if h == nil || !c.awake() {
		return false
	}
	store.mu.Lock()
	defer store.mu.Unlock()
	holds := h.ask()
	if holds {
		change(store)
	}
	return holds
}

func (c *Client) note(format string, args ...any) {
	c.record(history.Event{Type: history.Info, F: history.Note, Text: fmt.Sprintf(format, args...)})
}

// lookup calls between after it has read the database and before it fills the cache.
func (c *Client) lookup(timeout time.Duration, between func()) bool {
	mode := recipes.Write
	if c.group.Recipe.Kind == recipes.ReadWrite {
		mode = recipes.Read
	}
	defer c.releaseAll()
	c.acquire(attempt{mode: mode, timeout: timeout})
	var missed *int64
	served := c.guarded(mode, func(s *cache) {
		if s.cached != nil {
			c.record(history.Event{Type: history.OK, F: history.Lookup, Value: history.Int(*s.cached)})
			return
		}
		missed = new(s.database)
		c.note("misses the cache, and reads version %d from the database", s.database)
	})
	if missed != nil {
		between()
		c.guarded(mode, func(s *cache) { c.fill(s, missed) })
	}
	return served
}

func (c *Client) fill(s *cache, version *int64) {
	s.cached = version
	c.note("puts version %d in the cache", *version)
}

// update calls between after it has written the database and before it turns to the cache.
func (c *Client) update(timeout time.Duration, refresh bool, between func()) bool {
	defer c.releaseAll()
	c.acquire(attempt{mode: recipes.Write, timeout: timeout})
	var version int64
	if !c.guarded(recipes.Write, func(s *cache) {
		s.database++
		version = s.database
		c.note("writes version %d to the database", version)
	}) {
		return false
	}
	between()
	if !refresh || !c.guarded(recipes.Write, func(s *cache) { c.fill(s, &version) }) {
		s := &c.resource.cache // To invalidate is safe with no lock.
		s.mu.Lock()
		s.cached = nil
		c.note("invalidates the cache")
		s.mu.Unlock()
	}
	c.record(history.Event{Type: history.OK, F: history.Update, Value: history.Int(version)})
	return true
}

func (w *worker) cacheRound() (done bool) {
	timeout, between := 3*w.group.Bound, func() { w.rest(false) }
	if w.Float64() < w.group.Scenario.Workload.Reads {
		done = w.lookup(timeout, between)
	} else {
		done = w.update(timeout, w.IntN(2) == 0, between)
	}
	w.rest(!done)
	return done
}

// stall is a script's stop in a lookup or an update.
type stall struct {
	reached atomic.Bool
	over    chan struct{}
}

func (c *Client) prepareStall(wanted bool) {
	c.resume()
	c.mu.Lock()
	defer c.mu.Unlock()
	if wanted {
		c.stall = &stall{over: make(chan struct{})}
	}
}

func (c *Client) currentStall() *stall {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stall
}

func (c *Client) awaitResume() {
	if s := c.currentStall(); s != nil {
		s.reached.Store(true)
		select {
		case <-s.over:
		case <-c.gone:
		}
	}
}

func (c *Client) stalled() bool {
	s := c.currentStall()
	return s != nil && s.reached.Load()
}

func (c *Client) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stall != nil {
		close(c.stall.over)
		c.stall = nil
	}
}
