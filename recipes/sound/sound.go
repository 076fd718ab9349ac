// Package sound lists the recipes of package zk as locks under test. Each is expected to keep every
// guarantee.
package sound

import (
	"context"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/zk"
)

type lockers = map[recipes.Mode]adapt.Locker[*zk.Hold]

// Recipes returns our recipes.
func Recipes() []recipes.Recipe {
	return []recipes.Recipe{
		onZooKeeper(recipes.Recipe{
			Name:     "zk-fair",
			About:    "a queue in which each waiter watches only the one before it",
			Kind:     recipes.Mutex,
			Promises: []recipes.Promise{recipes.Fair, recipes.Reentrant, recipes.Fenced},
		}, func(client *zk.Client, path string) lockers {
			return lockers{recipes.Write: client.Mutex(path)}
		}),
		onZooKeeper(recipes.Recipe{
			Name:     "zk-rw",
			About:    "readers share, in queue order, and a writer may downgrade",
			Kind:     recipes.ReadWrite,
			Promises: []recipes.Promise{recipes.Fair, recipes.Reentrant, recipes.Fenced, recipes.Downgrade},
		}, func(client *zk.Client, path string) lockers {
			rw := client.RWMutex(path)
			return lockers{recipes.Read: rw.Reader(), recipes.Write: rw.Writer()}
		}),
		onZooKeeper(recipes.Recipe{
			Name:     "zk-latch",
			About:    "a leader election whose candidates rejoin after losing their session",
			Kind:     recipes.Election,
			Promises: []recipes.Promise{recipes.Fair, recipes.Fenced},
		}, func(client *zk.Client, path string) lockers {
			return lockers{recipes.Write: &candidate{client: client, path: path}}
		}),
		redisPlain(), redisWait(),
	}
}

// onZooKeeper completes a recipe whose clients each have a zk.Client.
func onZooKeeper(recipe recipes.Recipe, build func(client *zk.Client, path string) lockers) recipes.Recipe {
	recipe.Store, recipe.Lease = adapt.Store, adapt.Lease
	recipe.Open = func(ctx context.Context, config recipes.Config) (recipes.Client, error) {
		client, err := zk.Connect(ctx, config.Servers, config.Lease)
		if err != nil {
			return nil, err
		}
		return adapt.New(client, config.Lease, build(client, config.Resource)), nil
	}
	return recipe
}
