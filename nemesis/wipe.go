package nemesis

import (
	"context"

	"github.com/lockpick/lockpick/scenarios"
)

var wipe = Fault{
	Name:  "wipe",
	About: "a server gets SIGKILL, and restarts without its data",
	Shape: scenarios.Shape{Server: true, Lasts: true},
	start: func(_ context.Context, t *target) (heal, error) {
		return t.kill("%s is killed, and loses its data", t.cluster.Wipe)
	},
}
