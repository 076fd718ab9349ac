package workloads

import (
	"context"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

func (c *Client) counter() recipes.CounterClient { return c.handle.(recipes.CounterClient) }

func (c *Client) add() (added bool) {
	defer func() {
		if added {
			c.wire.expectAnswer()
		}
	}()
	return c.change(history.Event{F: history.Add}, false, func(e *history.Event) (err error) {
		var value int64
		if value, added, err = c.counter().Add(c.group.ctx); added {
			e.Value = history.Int(value)
		} else {
			e.Type = history.Fail
		}
		return err
	}) && added
}

func (c *Client) get(a attempt) bool {
	return c.look(history.Get, a, func(e *history.Event) error {
		value, err := c.counter().Get(c.group.ctx)
		e.Value = history.Int(value)
		return err
	})
}

func (w *worker) counterRound() (done bool) {
	if w.oneIn(4) {
		done = w.get(attempt{})
	} else {
		done = w.add()
	}
	w.rest(!done)
	return done
}

// wrapUpCounter has everyone read the counter, which shows what the calls of unknown outcome did.
func (g *Group) wrapUpCounter(ctx context.Context) error {
	idle, _, err := g.awaitAll(ctx)
	for _, c := range idle {
		if works, err := c.probe(ctx, func(again bool) bool { return c.get(attempt{again: again, probe: true}) }); err != nil || !works {
			return err
		}
	}
	return err
}
