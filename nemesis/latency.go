package nemesis

import (
	"cmp"
	"context"
	"time"

	"github.com/lockpick/lockpick/scenarios"
)

const defaultLatency = 50 * time.Millisecond

var latency = Fault{
	Name:  "latency",
	About: "a client's links, or a server's with its peers, are slow",
	Shape: scenarios.Shape{Client: true, Server: true, Lasts: true, By: true},
	needs: peers,
	start: func(_ context.Context, t *target) (heal, error) {
		by := cmp.Or(t.By, defaultLatency)
		t.fire("the links of %s slow by %s each way", t.who(), by)
		return undoing(t.link().Slow(by, t.hits)), nil
	},
}
