package flawed

import (
	"context"
	"errors"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/queue"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// unprotected breaks orphan when the reply to its create is lost. It cannot tell its first node
// from anyone else's, so it makes a second and waits behind the first.
func unprotected() recipes.Recipe {
	return withSteps("zk-unprotected", "retries its create blindly, and leaves a ghost node", func(steps *queue.Steps) {
		steps.Join = func(ctx context.Context, t *queue.Ticket) error {
			t.ID = ""
			for {
				if err := t.Create(ctx); !errors.Is(err, session.ErrInterrupted) {
					return err
				}
			}
		}
	})
}
