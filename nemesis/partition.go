package nemesis

import (
	"context"

	"github.com/lockpick/lockpick/scenarios"
)

var partition = Fault{
	Name:  "partition",
	About: "a client can reach no server: silence, no reset, and no bytes lost on healing",
	Shape: scenarios.Shape{Client: true, Lasts: true},
	start: func(_ context.Context, t *target) (heal, error) {
		t.fire("%s is cut off from every server", t.who())
		return undoing(t.client.Line.Stall()), nil
	},
}
