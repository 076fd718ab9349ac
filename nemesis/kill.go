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
		return t.kill("%s is killed", func(int) error { return nil })
	},
}

// kill kills the servers, and then calls dead for each.
func (t *target) kill(phrase string, dead func(server int) error) (restart heal, err error) {
	servers := t.awake()
	if len(servers) == 0 {
		return nil, store.ErrNoTarget
	}
	t.fire(phrase, t.who())
	for _, server := range servers {
		t.cluster.Processes[server].Kill()
		err = errors.Join(err, dead(server))
	}
	// What a dead server had still to send its peers dies with it.
	for _, conn := range t.conns() {
		conn.Cut()
	}
	return func() (err error) {
		for _, server := range servers {
			err = errors.Join(err, t.cluster.Processes[server].Start())
		}
		return err
	}, err
}
