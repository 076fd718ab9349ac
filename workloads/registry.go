package workloads

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

// listing is whether a client's instance should be in its registry.
type listing int

const (
	unlisted listing = iota
	listed
	eitherWay // its last call has not returned, or has failed
)

func (c *Client) registry() recipes.RegistryClient { return c.handle.(recipes.RegistryClient) }

func (c *Client) listed() listing {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.listing
}

func (c *Client) relist(f string, retry bool, call func(context.Context) error, then listing) bool {
	set := func(to listing) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.listing = to
	}
	set(eitherWay)
	done := c.change(history.Event{F: f}, retry, func(*history.Event) error { return call(c.group.ctx) })
	if done {
		set(then)
	}
	return done
}

func (c *Client) register() {
	c.relist(history.Register, false, c.registry().Register, listed)
}

func (c *Client) unregister() {
	c.insist(func(retry bool) bool { return c.relist(history.Unregister, retry, c.registry().Unregister, unlisted) })
}

func (c *Client) list(a attempt) (names []string, answered bool) {
	answered = c.look(history.List, a, func(e *history.Event) (err error) {
		if names, err = c.registry().List(c.group.ctx); err != nil {
			return err
		}
		text, err := json.Marshal(append([]string{}, names...))
		e.Value = history.Value(text)
		return err
	})
	return names, answered
}

// registryRound has half the instances come and go, and the others stay through every fault.
func (w *worker) registryRound() bool {
	switch state := w.listed(); {
	case state == unlisted:
		w.register()
	case state == eitherWay || int(w.Process)/len(w.group.resources)%2 == 1 && w.oneIn(3):
		w.unregister()
	}
	_, answered := w.list(attempt{})
	w.rest(true)
	return answered
}

// wrapUpRegistry has everyone's list come right, before and after all have left.
func (g *Group) wrapUpRegistry(ctx context.Context) error {
	if _, all, err := g.awaitAll(ctx); err != nil || !all {
		return err
	}
	// Until the sessions that clients gave up have ended, their nodes can make a list look right.
	for g.trouble.any(g.Lease + g.Lease/2) {
		if err := wait.For(ctx, 20*time.Millisecond); err != nil {
			return err
		}
	}
	if agreed, err := g.agree(ctx); err != nil || !agreed {
		return err
	}
	for _, c := range g.Clients() {
		if c.listed() != unlisted {
			c.start(func() { c.unregister() })
		}
	}
	if clean, err := g.search(ctx); err != nil || !clean {
		return err
	}
	_, err := g.agree(ctx)
	return err
}

func (g *Group) agree(ctx context.Context) (bool, error) {
	clients := g.Clients()
	for _, c := range clients {
		right := func(again bool) bool {
			names, answered := c.list(attempt{again: again, probe: true})
			for _, other := range clients {
				if state := other.listed(); other.resource == c.resource && state != unlisted {
					answered = answered && (state == eitherWay || slices.Contains(names, other.Name))
					names = slices.DeleteFunc(names, func(name string) bool { return name == other.Name })
				}
			}
			return answered && len(names) == 0
		}
		if agrees, err := c.probe(ctx, right); err != nil || !agrees {
			return false, err
		}
	}
	return true, nil
}
