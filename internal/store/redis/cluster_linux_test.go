package redis

import (
	"slices"
	"testing"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/storetest"
)

func TestEveryLinkGoesThroughAProxyAcrossAFailover(t *testing.T) {
	c := must(Store.Open(t.Context(), store.Spec{Topology: sentinel}))
	t.Cleanup(func() { _ = c.Close() })
	line := storetest.Line(t, c, "/x")
	client := goredis.NewFailoverClient(&goredis.FailoverOptions{MasterName: c.Layout.Primary, SentinelAddrs: line.Addrs})
	t.Cleanup(func() { _ = client.Close() })
	look := func() (leader int) {
		leader = slices.Index(must(c.Led(t.Context())), store.Leader)
		must(0, store.Persist(t.Context(), func() error { return client.Set(t.Context(), "/x", "mine", 0).Err() }))
		if line.Server() != leader {
			t.Errorf("the client's own proxies last heard from server %d, and %d leads", line.Server(), leader)
		}
		// Each Sentinel has two links to each server and one to each other Sentinel, with two ends each.
		if total, direct := storetest.DirectLinks(t, c); total < 48 || len(direct) > 0 {
			t.Errorf("of the servers' %d sockets, these go round the proxies: %v", total, direct)
		}
		return leader
	}
	old := look()
	c.Processes[old].Kill()
	must(c.Led(t.Context()))
	must(0, c.Processes[old].Start())
	must(0, c.Ready(t.Context()))
	if look() == old || c.Upheavals.Load() == 0 {
		t.Errorf("server %d still leads, or the failover went unseen", old)
	}
}
