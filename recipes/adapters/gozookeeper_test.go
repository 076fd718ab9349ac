package adapters

import (
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/store/storetest"
	"github.com/lockpick/lockpick/internal/store/zookeeper"
	"github.com/lockpick/lockpick/recipes"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestGoZooKeeperSaysYesFromGrantToRelease(t *testing.T) {
	ctx, cluster := t.Context(), storetest.Cluster(t, zookeeper.Store)
	resource := cluster.Resource()
	line := storetest.Line(t, cluster, resource)
	client, err := goZooKeeper().Open(ctx, recipes.Config{Servers: line.Addrs, Resource: resource, Lease: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = client.Close() }()
	lock := client.(recipes.Lock)
	after := func(step string, err error, want bool) {
		t.Helper()
		if held, _ := lock.Check(ctx, recipes.Write); err != nil || held != want {
			t.Fatalf("%s: error %v, and check says %v", step, err, held)
		}
	}

	after("a stranger's release", lock.Release(ctx, recipes.Write), false)
	_, err = lock.Acquire(ctx, recipes.Write, 0)
	after("acquire", err, true)
	after("release", lock.Release(ctx, recipes.Write), false)
	_, err = lock.Acquire(ctx, recipes.Write, 0)
	after("acquire again", err, true)
	after("expire", line.Expire(ctx, nil), true)
}
