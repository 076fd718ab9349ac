package nemesis

import (
	"context"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/scenarios"
)

var crash = Fault{
	Name:  history.Crash,
	About: "a client is gone for good, without closing its session",
	Shape: scenarios.Shape{Client: true},
	start: func(_ context.Context, t *target) (heal, error) {
		t.client.Crash(func() { t.fire("%s crashes", t.who()) })
		return nil, nil
	},
}
