package nemesis

import (
	"context"

	"github.com/lockpick/lockpick/scenarios"
)

// TCP never loses one message and carries on, so the connection goes with it.
var drop = Fault{
	Name:  "drop",
	About: "one request, reply or watch event is lost, with its connection",
	Shape: scenarios.Shape{Client: true, Message: true},
	start: func(_ context.Context, t *target) (heal, error) {
		t.fire("%s is lost, with its connection", t.what())
		t.message.Conn.Cut()
		return nil, nil
	},
}
