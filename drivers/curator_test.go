package drivers_test

import (
	"slices"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/store/storetest"
	"github.com/lockpick/lockpick/internal/store/zookeeper"
	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

// sharePath opens a client of each recipe on one resource. An instance has its recipe's name.
func sharePath[T recipes.Client](t *testing.T, names ...string) (clients []T) {
	t.Helper()
	cluster, known := storetest.Cluster(t, zookeeper.Store), catalog.New()
	t.Cleanup(func() { _ = known.Close() })
	resource := cluster.Resource()
	for _, name := range names {
		recipe, err := known.Recipe(t.Context(), name)
		if err != nil {
			t.Fatal(err)
		}
		servers := storetest.Line(t, cluster, resource).Addrs
		client, err := recipe.Connect(t.Context(), recipes.Config{Servers: servers, Resource: resource, Lease: time.Minute, Instance: name})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = client.Close() })
		clients = append(clients, client.(T))
	}
	return clients
}

func TestCuratorMutexAndZKFairExcludeEachOther(t *testing.T) {
	names := []string{"zk-fair", "curator-mutex"}
	locks := sharePath[recipes.Lock](t, names...)
	acquire := func(i int, timeout time.Duration, want bool) {
		t.Helper()
		if grant, err := locks[i].Acquire(t.Context(), recipes.Write, timeout); err != nil || grant.Held != want {
			t.Fatalf("%s: held is %v, want %v; error %v", names[i], grant.Held, want, err)
		}
	}
	for holder := range locks {
		acquire(holder, time.Minute, true)
		acquire(1-holder, 300*time.Millisecond, false)
		if err := locks[holder].Release(t.Context(), recipes.Write); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCuratorDiscoveryAndZKRegistryListEachOther(t *testing.T) {
	names := []string{"curator-discovery", "zk-registry"}
	registries := sharePath[recipes.RegistryClient](t, names...)
	for _, registry := range registries {
		if err := registry.Register(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	for i, registry := range registries {
		var ids []string
		deadline := time.Now().Add(10 * time.Second) // A list may lag.
		err := wait.Until(t.Context(), 10*time.Millisecond, func() (_ bool, err error) {
			ids, err = registry.List(t.Context())
			return len(ids) == len(names) || time.Now().After(deadline), err
		})
		if slices.Sort(ids); err != nil || !slices.Equal(ids, names) {
			t.Errorf("%s lists %q, want %q; error %v", names[i], ids, names, err)
		}
	}
}
