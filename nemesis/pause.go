package nemesis

import (
	"context"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/scenarios"
)

var pause = Fault{
	Name:  history.Pause,
	About: "as in a long garbage collection, a client's links stall and its calls are withheld, between its check and its write",
	Shape: scenarios.Shape{Client: true, Lasts: true},
	start: func(_ context.Context, t *target) (heal, error) {
		resume := t.client.Pause()
		t.fire("%s is paused", t.who())
		return undoing(t.client.Line.Stall(), resume), nil
	},
}
