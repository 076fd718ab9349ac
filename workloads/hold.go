package workloads

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

// hold is a client's grant of one mode, from its outermost acquire to its outermost release.
type hold struct {
	client         *Client
	mode           recipes.Mode
	token          int64
	session        int
	depth          int // acquires not yet released; only the client's tasks touch it
	owed           int // releases that a lost hold, in which it is nested, has still to get
	asked, granted time.Time
	next           int64 // what it will write, or zero; under the resource's lock

	over     atomic.Bool  // it said no, or its release has begun: it is asked no more
	doubtful atomic.Bool  // its grant may have been out of date when it came
	caughtBy atomic.Int64 // a fault that generated load holds on through
	pinned   atomic.Int64 // until when generated load holds on, in Unix nanoseconds
}

func (c *Client) hold(mode recipes.Mode) *hold {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.holds[mode]
}

// begin starts a hold, and asks its rivals and itself. If both say yes now, both hold, however
// slow the harness is.
func (h *hold) begin() {
	c := h.client
	h.granted = time.Now()
	c.mu.Lock()
	if closed(c.gone) {
		c.mu.Unlock()
		return
	}
	c.holds[h.mode] = h
	rivals, previous := c.resource.add(h)
	c.mu.Unlock()
	yes := h.ask()
	confirmed := slices.DeleteFunc(rivals, func(rival *hold) bool { return !rival.ask() })
	if yes && len(confirmed) >= max(1, c.group.Permits()) {
		for _, party := range append(confirmed, h) {
			party.doubtful.Store(true)
		}
	}
	if asked := c.wire.asked.Load(); asked != nil && previous.After(*asked) && c.group.Recipe.Makes(recipes.Fenced) {
		h.doubtful.Store(true)
	}
	if yes && c.group.counts {
		c.resource.read(h)
	}
}

// end stops the asking.
func (h *hold) end() {
	h.over.Store(true)
	h.client.resource.remove(h)
}

func (h *hold) forget() {
	h.end()
	h.client.mu.Lock()
	defer h.client.mu.Unlock()
	delete(h.client.holds, h.mode)
}

// ask reports whether the client says that it still holds. A paused one is not asked.
func (h *hold) ask() bool { return h.askThen(func() {}) }

// askThen is ask, with no other check between the answer and then.
func (h *hold) askThen(then func()) bool {
	c := h.client
	ctx, cancel := context.WithTimeout(c.group.ctx, c.group.Lease)
	defer cancel()
	select {
	case c.asking <- struct{}{}:
	case <-ctx.Done():
		then()
		return false
	}
	answer := make(chan bool, 1)
	go func() {
		yes := !h.over.Load() && c.paused() == nil && h.check()
		then()
		<-c.asking
		answer <- yes
	}()
	select {
	case yes := <-answer:
		return yes
	case <-ctx.Done():
		then()
		return false
	}
}

func (h *hold) check() (yes bool) {
	c, g := h.client, h.client.group
	answered := c.call(history.Event{F: history.Check, Mode: h.mode}, func(e *history.Event) (err error) {
		asked := time.Now()
		c.wire.checks.begin(h.mode)
		yes, err = c.lock().Check(g.ctx, h.mode)
		networked := c.wire.checks.end(yes && err == nil)
		touched := g.trouble.touches(c.Process, g.Bound) || c.paused() != nil
		if !touched && !networked {
			g.lagged("the answer to a check", time.Since(asked)) // A driver has stalled.
		}
		// A check that asks the store may fail under a fault. One that fails with none hides what the library believes.
		if err != nil && !errors.Is(err, recipes.ErrPanic) && !touched && c.present() && g.ctx.Err() == nil {
			g.observe(history.Misused, fmt.Sprintf("the adapter's check threw, but it must answer yes or no: %.200s", err))
		}
		e.Value = history.Bool(yes)
		return err
	})
	if answered && !yes && !h.over.Load() {
		h.end()
		if c.group.onLoss != nil {
			c.group.onLoss(c, h.mode)
		}
	}
	return answered && yes
}

// outstayExcuse keeps a hold that may have been taken by force until it says no or has no excuse
// left. Letting go sooner would hide a client that never notices.
func (h *hold) outstayExcuse() {
	g := h.client.group
	if excuse := g.trouble.excuseOf(h.client.Process); h.session <= excuse.session && h.asked.Before(excuse.since) {
		h.keepUntil(excuse.since.Add(g.grantedLease() + g.Lease/20))
	}
}

// outstayDoubt keeps a script's hold for a lease, if a fault met its acquire and it has said yes when it
// should not. A client that only counts its lease from too late then says no, and one that never notices
// a loss does not, which tells those two bugs apart.
func (h *hold) outstayDoubt() {
	g := h.client.group
	if h.doubtful.Load() && g.Scenario.Workload == nil && g.trouble.hitBetween(h.client.Process, h.asked, h.granted) {
		h.keepUntil(h.granted.Add(g.grantedLease() + g.Lease/4))
	}
}

// keepUntil goes on asking, until the holder says no or the time has come.
func (h *hold) keepUntil(end time.Time) {
	g := h.client.group
	for time.Now().Before(end) && h.ask() {
		if wait.For(g.ctx, g.Lease/20) != nil {
			return
		}
	}
}
