package nemesis

import (
	"context"

	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/scenarios"
)

var cut = Fault{
	Name:  "cut",
	About: "a client's connections, or a server's with its peers, are closed",
	Shape: scenarios.Shape{Client: true, Server: true},
	needs: peers,
	start: func(_ context.Context, t *target) (heal, error) {
		conns := t.conns()
		if len(conns) == 0 && t.Server == "" {
			return nil, store.ErrNothingToHit // Some clients connect for each request.
		} else if len(conns) == 0 {
			return nil, store.ErrNoTarget
		}
		t.fire("the connections of %s are closed", t.who())
		for _, conn := range conns {
			conn.Cut()
		}
		return nil, nil
	},
}
