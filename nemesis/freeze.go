package nemesis

import (
	"context"

	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/scenarios"
)

var freeze = Fault{
	Name:  "freeze",
	About: "a server gets SIGSTOP, then SIGCONT",
	Shape: scenarios.Shape{Server: true, Lasts: true},
	start: func(_ context.Context, t *target) (heal, error) {
		servers := t.awake()
		if len(servers) == 0 {
			return nil, store.ErrNoTarget
		}
		t.fire("%s is frozen", t.who())
		var undo []func()
		for _, server := range servers {
			p := t.cluster.Processes[server]
			p.Freeze(true)
			undo = append(undo, func() { p.Freeze(false) })
		}
		return undoing(undo...), nil
	},
}
