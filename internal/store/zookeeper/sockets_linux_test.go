package zookeeper

import (
	"slices"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/storetest"
)

func open(t *testing.T, s store.Store) *store.Cluster {
	t.Helper()
	c, err := s.Open(t.Context(), store.Spec{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func TestEveryLinkGoesThroughAProxy(t *testing.T) {
	c := open(t, Store)
	line := storetest.Line(t, c, "/x")
	if _, _, err := connectTo(t, line.Addrs, time.Minute).Exists("/"); err != nil {
		t.Fatal(err)
	}
	// A restarted server dials its peers afresh, and those with a higher id dial back.
	for _, p := range c.Processes {
		// Three election links and two quorum links have two ends each.
		if total, direct := storetest.DirectLinks(t, c); total < 10 || len(direct) > 0 {
			t.Fatalf("of the servers' %d sockets, these go round the proxies: %v", total, direct)
		}
		p.Kill()
		if err := p.Start(); err != nil {
			t.Fatal(err)
		}
		if err := c.Ready(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestLinksWithNoProxyAreSeen(t *testing.T) {
	if _, direct := storetest.DirectLinks(t, open(t, Bare(new([]string)))); len(direct) == 0 {
		t.Error("found no direct link between servers that have no proxies")
	}
}

func TestIsolatedLeaderIsReplaced(t *testing.T) {
	c := open(t, Store)
	old := slices.Index(c.Roles(t.Context()), store.Leader)
	c.Backbone.Hold(func(m *network.Message) bool { return m.Conn.Dialer() == old || m.Conn.Server == old })
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if roles := c.Roles(t.Context()); roles[old] == store.Absent && slices.Contains(roles, store.Leader) {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("roles are %v, with server %d isolated", roles, old)
		}
	}
}
