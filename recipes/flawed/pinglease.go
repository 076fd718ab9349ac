package flawed

import (
	"context"
	"time"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/queue"
)

// pingLease breaks exclusion when the holder's server is cut off from the leader, and goes on
// answering pings for longer than the session timeout.
func pingLease() recipes.Recipe {
	return withSteps("zk-ping-lease", "takes an answered ping as proof that its session lives", func(steps *queue.Steps) {
		steps.Renew = func(context.Context, *queue.Ticket) error { return nil }
		steps.Deadline = func(t *queue.Ticket) time.Time {
			return t.Session.LastContact().Add(t.Session.Timeout() * 9 / 10)
		}
	})
}
