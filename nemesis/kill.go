package nemesis

import (
	"context"
	"errors"

	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/scenarios"
)

var kill = Fault{
	Name:  "kill",
	About: "a server gets SIGKILL, and restarts with its data",
	Shape: scenarios.Shape{Server: true, Lasts: true},
	start: func(_ context.Context, t *target) (heal, error) {
		processes := t.awake()
		if len(processes) == 0 {
			return nil, store.ErrNoTarget
		}
		t.fire("%s is killed", t.who())
		for _, p := range processes {
			p.Kill()
		}
		// What a dead server had still to send its peers dies with it.
		for _, link := range t.links() {
			link.Cut()
		}
		return func() (err error) {
			for _, p := range processes {
				err = errors.Join(err, p.Start())
			}
			return err
		}, nil
	},
}
