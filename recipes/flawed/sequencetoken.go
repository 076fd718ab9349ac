package flawed

import (
	"context"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/queue"
)

// sequenceToken breaks fencing when the lock lies idle for long enough that the server removes its
// empty parent, and the sequence numbers start again.
func sequenceToken() recipes.Recipe {
	return withSteps("zk-sequence-token", "uses its node's sequence number as the fencing token", func(steps *queue.Steps) {
		steps.Look = func(ctx context.Context, t *queue.Ticket) (queue.View, error) {
			view, err := t.Look(ctx)
			view.Token = t.Place + 1
			return view, err
		}
	})
}
