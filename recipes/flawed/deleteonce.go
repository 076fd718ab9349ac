package flawed

import (
	"context"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/internal/queue"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// deleteOnce breaks orphan when its delete is lost on the way to the server. The session lives on,
// and keeps the permit from everyone.
func deleteOnce() recipes.Recipe {
	return onZooKeeper("zk-delete-once", "sends its delete once, whether or not it is answered", recipes.Semaphore,
		func(client *session.Client, config recipes.Config) recipes.Client {
			line := queue.NewSemaphore(client, config.Resource, adapt.Permits(config))
			line.Steps.Leave = leaveOnce
			return adapt.Exclusive(client, config.Lease, queue.NewOwner(line).Handle(queue.Permit))
		})
}

func leaveOnce(ctx context.Context, t *queue.Ticket) error {
	if t.Name == "" {
		return t.Leave(ctx) // an unanswered create may have made a node, which has to be found
	}
	err := t.Session.Do(ctx, func(conn *zk.Conn) error {
		return session.Except(conn.Delete(t.Path(t.Name), -1), zk.ErrNoNode)
	})
	return session.Except(err, session.ErrInterrupted)
}
