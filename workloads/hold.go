package workloads

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

// hold is a client's grant of one mode, from its outermost acquire to its outermost release.
type hold struct {
	client  *Client
	mode    recipes.Mode
	token   int64
	session int
	depth   int   // acquires not yet released; only the client's tasks touch it
	next    int64 // what it will write, or zero; under the resource's lock

	over     atomic.Bool  // it said no, or its release has begun: it is asked no more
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
	c.mu.Lock()
	if closed(c.gone) {
		c.mu.Unlock()
		return
	}
	c.holds[h.mode] = h
	rivals := c.resource.add(h)
	c.mu.Unlock()
	yes := h.ask()
	for _, rival := range rivals {
		rival.ask()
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
	c := h.client
	answered := c.call(history.Event{F: history.Check, Mode: h.mode}, func(e *history.Event) (err error) {
		asked := time.Now()
		if yes, err = c.lock().Check(c.group.ctx, h.mode); !c.group.trouble.touches(c.Process, c.group.Bound) {
			c.group.lagged("the answer to a check", time.Since(asked)) // A driver has stalled.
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
	excuse := g.trouble.excuseOf(h.client.Process)
	for h.session <= excuse.session && time.Since(excuse.since) < g.Lease+g.Lease/20 && h.ask() {
		if wait.For(g.ctx, g.Lease/20) != nil {
			return
		}
	}
}
