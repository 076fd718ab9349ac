package flawed

import (
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/internal/queue"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// unsortedMulti breaks progress when two clients list the same locks in different orders, and each
// gets its first before the other asks for its second.
func unsortedMulti() recipes.Recipe {
	return onZooKeeper("zk-unsorted-multi", "takes its locks in the order given, and deadlocks", recipes.Multi,
		func(client *session.Client, config recipes.Config) recipes.Client {
			return adapt.Exclusive(client, config.Lease, queue.NewGroup(client, adapt.Resources(config)))
		})
}
