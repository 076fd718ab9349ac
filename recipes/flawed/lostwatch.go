package flawed

import (
	"context"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/queue"
)

// lostWatch breaks progress when a waiter's connection is cut and its session survives.
func lostWatch() recipes.Recipe {
	return withSteps("zk-lost-watch", "does not watch again after a reconnect", func(steps *queue.Steps) {
		steps.Wait = func(ctx context.Context, t *queue.Ticket, view queue.View) error {
			disconnected := t.Session.Disconnected()
			if err := t.Wait(ctx, view); err != nil {
				return err
			}
			select {
			case <-disconnected:
				return t.Session.Park(ctx, nil, nil)
			default:
				return nil
			}
		}
	})
}
