package sound

import (
	"context"
	"time"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/zk"
)

func zkFair() recipes.Recipe {
	return onZooKeeper(recipes.Recipe{
		Name:     "zk-fair",
		About:    "a queue in which each waiter watches only the one before it",
		Kind:     recipes.Mutex,
		Promises: []recipes.Promise{recipes.Fair, recipes.Reentrant, recipes.Fenced, recipes.Renewing},
	}, func(client *zk.Client, config recipes.Config) recipes.Client {
		return adapt.Exclusive(client, config.Lease, client.Mutex(config.Resource))
	})
}

func zkHerd() recipes.Recipe {
	return onZooKeeper(recipes.Recipe{
		Name:     "zk-herd",
		About:    "one node that all race for, so each release wakes every waiter",
		Kind:     recipes.Mutex,
		Promises: []recipes.Promise{recipes.Reentrant, recipes.Fenced, recipes.Renewing},
	}, func(client *zk.Client, config recipes.Config) recipes.Client {
		return adapt.Exclusive(client, config.Lease, client.HerdMutex(config.Resource))
	})
}

func zkReadWrite() recipes.Recipe {
	return onZooKeeper(recipes.Recipe{
		Name:     "zk-rw",
		About:    "readers share, in queue order, and a writer may downgrade",
		Kind:     recipes.ReadWrite,
		Promises: []recipes.Promise{recipes.Fair, recipes.Reentrant, recipes.Fenced, recipes.Downgrade, recipes.Renewing},
	}, func(client *zk.Client, config recipes.Config) recipes.Client {
		rw := client.RWMutex(config.Resource)
		return adapt.New(client, config.Lease, map[recipes.Mode]adapt.Locker[*zk.Hold]{recipes.Read: rw.Reader(), recipes.Write: rw.Writer()})
	})
}

func zkSemaphore() recipes.Recipe {
	return onZooKeeper(recipes.Recipe{
		Name:     "zk-semaphore",
		About:    "a queue in which the first few all hold",
		Kind:     recipes.Semaphore,
		Promises: []recipes.Promise{recipes.Renewing},
	}, func(client *zk.Client, config recipes.Config) recipes.Client {
		return adapt.Exclusive(client, config.Lease, &permits{semaphore: client.Semaphore(config.Resource, adapt.Permits(config))})
	})
}

func zkMulti() recipes.Recipe {
	return onZooKeeper(recipes.Recipe{
		Name:     "zk-multi",
		About:    "several locks, all or none, taken in sorted order",
		Kind:     recipes.Multi,
		Promises: []recipes.Promise{recipes.Renewing},
	}, func(client *zk.Client, config recipes.Config) recipes.Client {
		return adapt.Exclusive(client, config.Lease, client.MultiLock(adapt.Resources(config)...))
	})
}

func zkLatch() recipes.Recipe {
	return election("zk-latch", "a leader election whose candidates rejoin after losing their session",
		func(client *zk.Client, path string) elector { return client.Latch(path, "", nil) })
}

func zkSelector() recipes.Recipe {
	return election("zk-selector", "runs a function while it leads, and queues again after a loss",
		func(client *zk.Client, path string) elector {
			return client.Selector(path, "", func(ctx context.Context, _ *zk.Hold) (again bool) {
				<-ctx.Done()
				return true
			})
		})
}

func zkCounter() recipes.Recipe {
	return onZooKeeper(recipes.Recipe{
		Name:  "zk-counter",
		About: "a linearizable counter that recognizes its own add after a lost reply",
		Kind:  recipes.Counter,
	}, func(client *zk.Client, config recipes.Config) recipes.Client {
		return adapt.NewCounter(client, config.Lease, client.Counter(config.Resource))
	})
}

func zkRegistry() recipes.Recipe {
	return onZooKeeper(recipes.Recipe{
		Name:  "zk-registry",
		About: "a service registry whose instances return after losing their session",
		Kind:  recipes.Registry,
	}, func(client *zk.Client, config recipes.Config) recipes.Client {
		registry := client.Registry(config.Resource)
		register := func(ctx context.Context) (adapt.Unregister, error) {
			registration, err := registry.Register(ctx, zk.Instance{Name: adapt.Service, ID: config.Instance})
			if err != nil {
				return nil, err
			}
			return registration.Close, nil
		}
		return adapt.NewRegistry(client, register, registry.Watch(context.Background(), adapt.Service), instanceIDs)
	})
}

func instanceIDs(instances []zk.Instance) (ids []string) {
	for _, instance := range instances {
		ids = append(ids, instance.ID)
	}
	return ids
}

func election(name, about string, open func(client *zk.Client, path string) elector) recipes.Recipe {
	recipe := recipes.Recipe{Name: name, About: about, Kind: recipes.Election, Promises: []recipes.Promise{recipes.Fair, recipes.Fenced, recipes.Renewing}}
	return onZooKeeper(recipe, func(client *zk.Client, config recipes.Config) recipes.Client {
		return adapt.Exclusive(client, config.Lease, &candidate{open: func() elector { return open(client, config.Resource) }})
	})
}

// onZooKeeper completes a recipe whose clients each have a zk.Client.
func onZooKeeper(recipe recipes.Recipe, build func(*zk.Client, recipes.Config) recipes.Client) recipes.Recipe {
	connect := func(ctx context.Context, servers []string, lease time.Duration) (*zk.Client, error) {
		return zk.Connect(ctx, servers, lease)
	}
	return adapt.Recipe(recipe, connect, build)
}
