package nemesis

import (
	"context"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/scenarios"
)

var expire = Fault{
	Name:  history.Expire,
	About: "the server ends a client's session by force; on Redis, its keys that have a time to live are dropped",
	Shape: scenarios.Shape{Client: true},
	start: func(ctx context.Context, t *target) (heal, error) {
		return nil, t.client.Line.Expire(ctx, func() { t.fire("the lease of %s is ended by force", t.who()) })
	},
}
