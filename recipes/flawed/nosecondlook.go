package flawed

import (
	"context"
	"sync/atomic"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/internal/queue"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// noSecondLook breaks exclusion when the node that a waiter watches goes while an earlier rival
// stays: the later of two readers releases first, or a waiter in between gives up.
func noSecondLook() recipes.Recipe {
	recipe := onZooKeeper("zk-no-second-look", "takes the going of the node ahead for its turn", recipes.ReadWrite,
		func(client *session.Client, config recipes.Config) recipes.Client {
			line := queue.NewLine(client, config.Resource)
			skipSecondLook(&line.Steps)
			owner := queue.NewOwner(line)
			return adapt.New(client, config.Lease, map[recipes.Mode]locker{
				recipes.Read: owner.Handle(queue.Read), recipes.Write: owner.Handle(queue.Write),
			})
		})
	recipe.Promises = []recipes.Promise{recipes.Reentrant, recipes.Renewing} // a token would come from the listing that it skips
	return recipe
}

func skipSecondLook(steps *queue.Steps) {
	var cleared atomic.Pointer[queue.Ticket]
	steps.Wait = func(ctx context.Context, t *queue.Ticket, view queue.View) error {
		if err := t.Wait(ctx, view); err != nil {
			return err
		}
		// A lost connection ends the wait too, with the node still there.
		ahead, err := t.Session.Watch(ctx, t.Path(view.Ahead))
		if err == nil && ahead.Changed == nil {
			cleared.Store(t)
		}
		return err
	}
	steps.Look = func(ctx context.Context, t *queue.Ticket) (queue.View, error) {
		if cleared.Load() == t {
			return queue.View{}, nil
		}
		return t.Look(ctx)
	}
}
