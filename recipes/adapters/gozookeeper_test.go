package adapters

import (
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store/storetest"
	"github.com/lockpick/lockpick/internal/store/zookeeper"
	"github.com/lockpick/lockpick/recipes"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestGoZooKeeperSaysYesFromGrantToReleaseOrLoss(t *testing.T) {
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

	// A reconnect shows that the client has noticed, and must not bring the hold back.
	reconnected := make(chan struct{}, 10)
	line.Observe(func(m *network.Message) {
		if m.Handshake && m.Kind == network.Reply && m.Result == network.OK {
			reconnected <- struct{}{}
		}
	})
	line.Cut()
	<-reconnected
	after("a lost connection", nil, false)
	after("release in the same session", lock.Release(ctx, recipes.Write), false)

	_, err = lock.Acquire(ctx, recipes.Write, 0)
	after("acquire after the loss", err, true)
	if err := line.Expire(ctx, nil); err != nil {
		t.Fatal(err)
	}
	<-reconnected
	after("expire", nil, false)
	after("release in a new session", lock.Release(ctx, recipes.Write), false)
	_, err = lock.Acquire(ctx, recipes.Write, 0)
	after("acquire after the expiry", err, true)
}
