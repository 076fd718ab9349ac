package nemesis

import (
	"context"
	"slices"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/scenarios"
)

var partition = Fault{
	Name:  "partition",
	About: "a client can reach no server: silence, no reset, and no bytes lost on healing",
	Shape: scenarios.Shape{Client: true, Lasts: true, From: true},
	start: func(_ context.Context, t *target) (heal, error) {
		if t.From != "" {
			t.fire("%s is cut off from %s", t.who(), t.serverNames())
			return undoing(t.link().Hold(func(m *network.Message) bool { return slices.Contains(t.servers, m.Conn.Server) })), nil
		}
		t.fire("%s is cut off from every server", t.who())
		return undoing(t.client.Line.Stall()), nil
	},
}
