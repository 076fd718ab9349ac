// Package flawed lists recipes that each make one textbook mistake, to show that the harness catches
// it. All but "none" are a sound recipe with one step, or one call, replaced. Never use them.
package flawed

import (
	"context"
	"time"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/internal/queue"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// Recipes returns the flawed recipes.
func Recipes() []recipes.Recipe {
	return []recipes.Recipe{
		none(),
		unprotected(),
		pingLease(),
		sequenceToken(),
		existsWatch(),
		lostWatch(),
		deaf(),
		barging(),
		uncounted(),
		selfBlocking(),
		releaseFirst(),
		nilHold(),
		extraPermit(),
		unsortedMulti(),
		retriedAdd(),
		registerOnce(),
		noSecondLook(),
		sharedName(),
		deleteOnce(),
		noRollback(),
		redisBlindDelete(), redisLateExpire(), redisBlindRenew(), redisReplyClock(),
		redisSplitDelete(),
		redisDeadWatchdog(),
		redisStaleGrant(),
		redisNoRenewal(),
		redisWrongType(),
		redisNoDelete(),
	}
}

// locker is the sound mutex, or something that stands in for it.
type locker = adapt.Locker[*queue.Hold]

// acquireFunc is a locker's Acquire or TryAcquire.
type acquireFunc = func(context.Context) (*queue.Hold, error)

func newLocker(line queue.Line) locker { return queue.NewOwner(line).Handle(queue.Lock) }

// mutex returns a recipe that makes the sound mutex's promises, and whose clients come from build.
func mutex[H adapt.Hold](name, about string, build func(queue.Line) adapt.Locker[H]) recipes.Recipe {
	recipe := onZooKeeper(name, about, recipes.Mutex, func(client *session.Client, config recipes.Config) recipes.Client {
		return adapt.Exclusive(client, config.Lease, build(queue.NewLine(client, config.Resource)))
	})
	recipe.Promises = []recipes.Promise{recipes.Fair, recipes.Reentrant, recipes.Fenced, recipes.Renewing}
	return recipe
}

// onZooKeeper returns a recipe that makes no promises, and whose clients each have a session.Client.
func onZooKeeper(name, about string, kind recipes.Kind, build func(*session.Client, recipes.Config) recipes.Client) recipes.Recipe {
	connect := func(ctx context.Context, servers []string, lease time.Duration) (*session.Client, error) {
		return session.Connect(ctx, session.Config{Servers: servers, Timeout: lease})
	}
	return adapt.Recipe(recipes.Recipe{Name: name, About: about, Kind: kind}, connect, build)
}

// withSteps returns the sound mutex with some of its steps replaced.
func withSteps(name, about string, replace func(*queue.Steps)) recipes.Recipe {
	return mutex(name, about, func(line queue.Line) locker {
		replace(&line.Steps)
		return newLocker(line)
	})
}
