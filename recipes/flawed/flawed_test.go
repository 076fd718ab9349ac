package flawed_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/storetest"
	"github.com/lockpick/lockpick/internal/store/zookeeper"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/flawed"
	"github.com/lockpick/lockpick/recipes/sound"
)

// triggers has, for each flawed recipe, steps that report whether its flaw showed.
var triggers = map[string]func(*stage) bool{
	"none": func(s *stage) bool {
		s.holder()
		return s.actor().acquire(0).Held
	},
	"zk-unprotected": func(s *stage) bool {
		a := s.actor()
		a.drop(network.Reply, "create")
		return !a.acquire(ample).Held
	},
	"zk-ping-lease": onStaleFollower,
	"zk-sequence-token": func(s *stage) bool {
		a := s.actor()
		first := a.acquire(ample)
		a.release()
		s.must(s.cluster.Remove(s.Context(), s.resource))
		return a.acquire(ample).Token <= first.Token
	},
	"zk-exists-watch": func(s *stage) bool {
		a, line := s.holder(), storetest.Line(s, s.cluster, s.resource)
		shared := a.line.Server() // so that b's server has applied the release when it returns
		line.Refuse(func(server int) bool { return server != shared })
		b := s.actorOn(line)
		deliver := b.line.Hold(func(m *network.Message) bool { return m.Name == "exists" || m.Name == "getData" })
		granted := b.start(ample, listed)
		a.release()
		deliver()
		return !<-granted
	},
	"zk-lost-watch": func(s *stage) bool {
		a, b := s.holder(), s.actor()
		granted := b.start(ample, waits)
		b.drop(network.Event, "deleted")
		a.release()
		return !<-granted
	},
	"zk-deaf": func(s *stage) bool {
		a := s.holder()
		s.must(a.line.Expire(s.Context(), nil))
		time.Sleep(lease)
		return a.holds()
	},
	"zk-barging": func(s *stage) bool {
		a := s.holder()
		first, second := s.actor().start(time.Minute, waits), s.actor().start(time.Minute, waits)
		a.release()
		select {
		case <-first:
			return false
		case barged := <-second:
			return barged
		}
	},
	"zk-uncounted": func(s *stage) bool {
		a := s.holder()
		a.acquire(ample)
		a.release()
		return s.actor().acquire(0).Held
	},
	"zk-self-blocking": func(s *stage) bool { return !s.holder().acquire(0).Held },
	"zk-release-first": func(s *stage) bool {
		s.holder()
		b := s.actor()
		b.release()
		return b.acquire(0).Held
	},
	"zk-nil-hold": func(s *stage) (panicked bool) {
		a := s.actor()
		a.drop(network.Reply, "create")
		defer func() { panicked = recover() != nil }()
		a.acquire(ample)
		return false
	},
}

// onStaleFollower cuts the holder's server off, in an ensemble whose followers are slow to notice.
func onStaleFollower(s *stage) bool {
	cluster, err := zookeeper.Store.Open(context.Background(), store.Spec{
		Topology: zookeeper.Store.Topologies[0], Set: map[string]string{"syncLimit": "100"},
	})
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { s.must(cluster.Close()) })
	s.cluster = cluster
	roles, err := cluster.Led(s.Context())
	s.must(err)
	stale := slices.Index(roles, store.Follower)
	on, off := storetest.Line(s, cluster, s.resource), storetest.Line(s, cluster, s.resource)
	on.Refuse(func(server int) bool { return server != stale })
	off.Refuse(func(server int) bool { return server == stale })
	a, b := s.actorOn(on), s.actorOn(off)

	a.acquire(ample)
	for _, peer := range cluster.Peers {
		if peer.From == stale || peer.To == stale {
			defer peer.Link.Stall()()
		}
	}
	if !b.acquire(lease + ample).Held {
		s.Fatal("the holder's session did not expire")
	}
	return a.holds()
}

func TestEachFlawShowsWhereTheSoundMutexHolds(t *testing.T) {
	for _, recipe := range flawed.Recipes() {
		trigger := triggers[recipe.Name]
		t.Run(recipe.Name, func(t *testing.T) {
			t.Parallel()
			if !trigger(newStage(t, recipe)) {
				t.Error("the flaw did not show")
			}
			if trigger(newStage(t, sound.Recipes()[0])) {
				t.Error("the sound mutex has the flaw too")
			}
		})
	}
}

func TestFlawedLocksWorkUntilProvoked(t *testing.T) {
	for _, recipe := range flawed.Recipes() {
		t.Run(recipe.Name, func(t *testing.T) {
			s := newStage(t, recipe)
			a, b := s.holder(), s.actor()
			granted := b.start(ample, waits)
			a.release()
			if !<-granted || !b.holds() || a.holds() {
				t.Fatal("the lock was not handed over")
			}
			b.release()
			if !a.acquire(0).Held {
				t.Error("the handle cannot be used again")
			}
		})
	}
}

func newStage(t *testing.T, recipe recipes.Recipe) *stage {
	cluster := storetest.Cluster(t, zookeeper.Store)
	return &stage{t, cluster, recipe, cluster.Resource()}
}
