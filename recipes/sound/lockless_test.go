package sound_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/storetest"
	"github.com/lockpick/lockpick/internal/store/zookeeper"
	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/sound"
)

// alone opens the one client of a named recipe on a new resource.
func alone[C recipes.Client](t *testing.T, name string, lease time.Duration) (C, *store.Line) {
	cluster, all := storetest.Cluster(t, zookeeper.Store), sound.Recipes()
	recipe := all[slices.IndexFunc(all, func(r recipes.Recipe) bool { return r.Name == name })]
	client, line := connect(t, recipe, cluster, recipes.Config{Resource: cluster.Resource(), Lease: lease, Instance: "a"})
	return client.(C), line
}

func TestCounterTellsUnknownFromNotAdded(t *testing.T) {
	t.Parallel()
	counter, line := alone[recipes.CounterClient](t, "zk-counter", time.Minute)
	add := func(limit time.Duration) (int64, bool, error) {
		ctx, cancel := context.WithTimeout(t.Context(), limit)
		defer cancel()
		return counter.Add(ctx)
	}
	if value, added, err := add(patience); value != 1 || !added || err != nil {
		t.Fatalf("the first add: %d, %v, %v", value, added, err)
	}
	heal := line.Stall()
	if _, added, err := add(20 * time.Millisecond); added || err != nil {
		t.Fatalf("an add that could not read: %v, %v", added, err)
	}
	heal()

	ctx, cancel := context.WithCancel(t.Context())
	heal = line.Hold(func(m *network.Message) bool {
		written := m.Kind == network.Reply && m.Name == "setData"
		if written {
			cancel()
		}
		return written
	})
	if _, _, err := counter.Add(ctx); err == nil {
		t.Fatal("an unanswered add has an outcome")
	}
	heal()
	if value, err := counter.Get(t.Context()); value != 2 || err != nil {
		t.Fatalf("get: %d, %v", value, err)
	}
}

func TestRegistryListsFromItsWatch(t *testing.T) {
	t.Parallel()
	registry, _ := alone[recipes.RegistryClient](t, "zk-registry", time.Minute)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	step := func(call func(context.Context) error, want ...string) {
		t.Helper()
		err := call(ctx)
		if err == nil {
			err = wait.Until(ctx, time.Millisecond, func() (bool, error) {
				ids, err := registry.List(ctx)
				return slices.Equal(ids, want), err
			})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	step(registry.Unregister)
	for range 2 {
		step(registry.Register, "a")
		step(registry.Register, "a")
		step(registry.Unregister)
	}
}
