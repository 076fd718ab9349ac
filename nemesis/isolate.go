package nemesis

import (
	"context"
	"slices"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/scenarios"
)

var isolate = Fault{
	Name:  "isolate",
	About: "a server can't reach its peers, in both directions or one; its clients stay connected",
	Shape: scenarios.Shape{Server: true, Lasts: true, Direction: true},
	needs: peers,
	start: func(_ context.Context, t *target) (heal, error) {
		how := map[string]string{"": "is cut off from its peers", scenarios.In: "hears nothing from its peers", scenarios.Out: "is not heard by its peers"}
		t.fire("%s %s", t.who(), how[t.Direction])
		return undoing(t.link().Hold(func(m *network.Message) bool {
			sender, receiver := m.Conn.Dialer(), m.Conn.Server
			if m.Dir == network.Down {
				sender, receiver = receiver, sender
			}
			return t.Direction != scenarios.In && slices.Contains(t.servers, sender) ||
				t.Direction != scenarios.Out && slices.Contains(t.servers, receiver)
		})), nil
	},
}
