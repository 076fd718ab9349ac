package workloads

import (
	"context"
	"errors"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

// attempt is how an acquire is made.
type attempt struct {
	mode         recipes.Mode
	timeout      time.Duration
	again, probe bool
	campaign     bool // it is one of the short calls of a deposed leader
	timed        bool // a script has set the timeout, and wants to see it run out
}

// request is a pending acquire.
type request struct {
	attempt
	deadline time.Time // zero if the recipe cannot time out
	giveUp   context.CancelFunc
}

func (c *Client) lock() recipes.Lock { return c.handle.(recipes.Lock) }

func (c *Client) electing() bool { return c.group.Recipe.Kind == recipes.Election }

// acquire reports whether the lock was granted, and whether the call returned without an error.
func (c *Client) acquire(a attempt) (granted, answered bool) {
	g := c.group
	lost := c.lostToReenter(a.mode)
	if lost != nil {
		a.timeout = min(a.timeout, g.patienceWithLoss())
	}
	c.dropLostExcept(lost)
	ctx, giveUp := context.WithCancel(g.ctx)
	defer giveUp()
	invoke := history.Event{F: history.Acquire, Mode: a.mode, Again: a.again, Probe: a.probe}
	w := &request{giveUp: giveUp, attempt: a}
	if g.Recipe.Has(recipes.Timeout) {
		invoke.Timeout, w.deadline = &a.timeout, time.Now().Add(a.timeout)
	}
	if !a.again {
		g.trouble.stir()
	}
	c.setWaiting(w)
	defer c.setWaiting(nil)
	h := &hold{client: c, mode: a.mode, depth: 1, asked: time.Now()}
	answered = c.call(invoke, func(e *history.Event) error {
		grant, err := c.lock().Acquire(ctx, a.mode, a.timeout)
		if granted = err == nil && grant.Held; !granted {
			e.Type = history.Fail
			if errors.Is(err, context.Canceled) && closed(ctx.Done()) {
				return nil // The harness gave up waiting, as a timeout would have.
			}
			return err
		}
		if g.Recipe.Makes(recipes.Fenced) {
			h.token = grant.Token
		}
		h.session = int(c.wire.session.Load())
		e.Token, e.Session = h.token, h.session
		return nil
	})
	if !answered || !granted {
		return false, answered
	}
	g.trouble.stir()
	c.wire.expectAnswer()
	if lost != nil {
		h.owed = lost.depth + lost.owed
		lost.forget()
	}
	if outer := c.hold(a.mode); outer == nil {
		h.begin()
	} else if !c.electing() {
		outer.depth++
	}
	return true, true
}

func (c *Client) setWaiting(w *request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting, c.candidate = w, c.electing()
}

func (c *Client) pending() (w *request, candidate bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.waiting, c.candidate
}

func (c *Client) acquiring() bool {
	w, _ := c.pending()
	return w != nil
}

// release undoes one acquire, or a candidacy. With neither, it does nothing.
func (c *Client) release(mode recipes.Mode) {
	h := c.hold(mode)
	if h != nil && h.depth > 1 {
		h.depth--
		c.callRelease(mode, false)
		h.ask()
		return
	}
	if h != nil {
		h.outstayExcuse()
		h.outstayDoubt()
		if c.awake() && h.askThen(h.end) && c.awake() {
			c.resource.write(h)
		}
		h.forget()
	} else if _, candidate := c.pending(); !candidate {
		return
	}
	c.insist(func(retry bool) bool { return c.callRelease(mode, retry) })
	for i := 0; h != nil && i < h.owed; i++ {
		c.callRelease(mode, false)
	}
	c.countConnections()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.candidate, c.resigning = false, false
}

func (c *Client) callRelease(mode recipes.Mode, retry bool) bool {
	return c.change(history.Event{F: history.Release, Mode: mode}, retry, func(*history.Event) error {
		return c.lock().Release(c.group.ctx, mode)
	})
}

// releaseAll gives up every hold and candidacy.
func (c *Client) releaseAll() {
	for _, mode := range []recipes.Mode{recipes.Read, recipes.Write} {
		for c.hold(mode) != nil {
			c.release(mode)
		}
	}
	c.release(recipes.Write)
}

// campaign waits to lead again, in short calls so that it can resign between them.
func (c *Client) campaign() {
	g := c.group
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.resigning = false
	}()
	for again := false; c.present() && !c.wantsOut(); again = true {
		granted, answered := c.acquire(attempt{mode: recipes.Write, timeout: g.Lease / 4, again: again, campaign: true})
		if granted || !answered && wait.For(g.ctx, g.Lease/10) != nil {
			return
		}
	}
}

func (c *Client) wantsOut() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.resigning
}

// stopCampaign has a campaign end after its present call.
func (c *Client) stopCampaign() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.resigning = c.candidate
}
