package flawed

import (
	"context"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/queue"
)

// existsWatch breaks progress when the node ahead goes between the listing and the watch. The
// watch is then for a node that will never be created.
func existsWatch() recipes.Recipe {
	return withSteps("zk-exists-watch", "waits for the node ahead even if it is gone already", func(steps *queue.Steps) {
		steps.Wait = func(ctx context.Context, t *queue.Ticket, view queue.View) error {
			var changed <-chan zk.Event
			err := t.Session.Retry(ctx, func(conn *zk.Conn) (err error) {
				_, _, changed, err = conn.ExistsW(t.Path(view.Ahead))
				return err
			})
			if err != nil {
				return err
			}
			return t.Session.Park(ctx, changed, nil)
		}
	})
}
