package flawed

import (
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/internal/queue"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// extraPermit breaks exclusion when every permit is held and one more client acquires. It lets a
// client in when at most as many are ahead as there are permits, where it should be fewer.
func extraPermit() recipes.Recipe {
	return onZooKeeper("zk-extra-permit", "counts the nodes ahead off by one, and admits one holder too many", recipes.Semaphore,
		func(client *session.Client, config recipes.Config) recipes.Client {
			line := queue.NewSemaphore(client, config.Resource, adapt.Permits(config)+1)
			return adapt.Exclusive(client, config.Lease, queue.NewOwner(line).Handle(queue.Permit))
		})
}
