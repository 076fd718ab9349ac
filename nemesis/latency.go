package nemesis

import (
	"cmp"
	"context"
	"time"

	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/scenarios"
)

const defaultLatency = 50 * time.Millisecond

var latency = Fault{
	Name:  "latency",
	About: "a client's links, or a server's with its peers, are slow",
	Shape: scenarios.Shape{Client: true, Server: true, Lasts: true, By: true},
	start: func(_ context.Context, t *target) (heal, error) {
		links, by := t.links(), cmp.Or(t.By, defaultLatency)
		if len(links) == 0 {
			return nil, store.ErrNoTarget
		}
		t.fire("the links of %s slow by %s each way", t.who(), by)
		var undo []func()
		for _, link := range links {
			undo = append(undo, link.Slow(by))
		}
		return undoing(undo...), nil
	},
}
