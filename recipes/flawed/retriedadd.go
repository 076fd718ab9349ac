package flawed

import (
	"context"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/internal/counter"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// retriedAdd breaks count when the reply to its setData is lost. It takes the refusal of the repeat
// for someone else's add, so it reads the value again and adds a second time.
func retriedAdd() recipes.Recipe {
	return onZooKeeper("zk-retried-add", "retries an add whose reply was lost, and counts it twice", recipes.Counter,
		func(client *session.Client, config recipes.Config) recipes.Client {
			number := counter.New(client, config.Resource)
			number.Recall = func(context.Context, int32, uint64) (bool, error) { return false, nil }
			return adapt.NewCounter(client, config.Lease, number)
		})
}
