package flawed_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/storetest"
	"github.com/lockpick/lockpick/internal/store/zookeeper"
	"github.com/lockpick/lockpick/internal/wait"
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
	"zk-extra-permit": func(s *stage) bool {
		s.holder()
		return s.actor().acquire(0).Held
	},
	"zk-unsorted-multi": inOppositeOrders,
	"zk-retried-add": func(s *stage) bool {
		a := s.actor()
		a.drop(network.Reply, "setData")
		value, _, err := a.client.(recipes.CounterClient).Add(s.Context())
		s.must(err)
		return value != 1
	},
	"zk-register-once": func(s *stage) bool {
		a := s.actor()
		s.must(a.client.(recipes.RegistryClient).Register(s.Context()))
		s.must(a.line.Expire(s.Context(), nil))
		ctx, cancel := context.WithTimeout(s.Context(), ample)
		defer cancel()
		return wait.Until(ctx, 10*time.Millisecond, func() (bool, error) {
			nodes, err := a.line.Owns(ctx)
			return len(nodes) == 1, err
		}) != nil
	},
	"zk-no-second-look": func(s *stage) bool {
		s.holder()
		b := s.actor()
		b.start(time.Minute, waits)
		granted := s.actor().start(ample, waits)
		s.must(b.client.Close())
		return <-granted
	},
	"zk-shared-name": func(s *stage) bool {
		s.holder()
		b := s.actor()
		b.drop(network.Reply, "create")
		return b.acquire(ample).Held
	},
	"zk-delete-once": func(s *stage) bool {
		a := s.holder()
		a.drop(network.Request, "delete")
		a.release()
		return !s.actor().acquire(ample).Held
	},
	"zk-no-rollback": func(s *stage) bool {
		x, y := s.resource+"/x", s.resource+"/y"
		s.resources = []string{y}
		s.holder()
		s.resources = []string{x, y}
		s.actor().acquire(0)
		s.resources = []string{x}
		return !s.actor().acquire(ample).Held
	},
}

// inOppositeOrders keeps a from its second lock until b has asked for both of its own.
func inOppositeOrders(s *stage) bool {
	x, y := s.resource+"/x", s.resource+"/y"
	s.resources = []string{x, y}
	a := s.actor()
	s.resources = []string{y, x}
	b := s.actor()
	deliver := a.line.Hold(func(m *network.Message) bool { return strings.HasPrefix(m.Subject, y) })
	first := a.start(ample, listed)
	b.start(time.Minute, waits)
	deliver()
	return !<-first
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
	defer cluster.Backbone.Hold(func(m *network.Message) bool { return m.Conn.Dialer() == stale || m.Conn.Server == stale })()
	if !b.acquire(lease + ample).Held {
		s.Fatal("the holder's session did not expire")
	}
	return a.holds()
}

func TestEachFlawShowsWhereTheSoundRecipeHolds(t *testing.T) {
	for _, recipe := range onZooKeeper() {
		trigger := triggers[recipe.Name]
		t.Run(recipe.Name, func(t *testing.T) {
			t.Parallel()
			if !trigger(newStage(t, recipe)) {
				t.Error("the flaw did not show")
			}
			if trigger(newStage(t, counterpart(recipe))) {
				t.Error("the sound recipe has the flaw too")
			}
		})
	}
}

func TestFlawedLocksWorkUntilProvoked(t *testing.T) {
	for _, recipe := range onZooKeeper() {
		if !recipe.Kind.Locks() {
			continue
		}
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

// onZooKeeper returns the flawed recipes that run on ZooKeeper.
func onZooKeeper() []recipes.Recipe {
	return slices.DeleteFunc(flawed.Recipes(), func(r recipes.Recipe) bool { return r.Store != "" && r.Store != zookeeper.Store.Name })
}

// counterpart returns the first sound recipe of the same kind.
func counterpart(recipe recipes.Recipe) recipes.Recipe {
	all := sound.Recipes()
	return all[slices.IndexFunc(all, func(r recipes.Recipe) bool { return r.Kind == recipe.Kind })]
}

func newStage(t *testing.T, recipe recipes.Recipe) *stage {
	cluster := storetest.Cluster(t, zookeeper.Store)
	return &stage{T: t, cluster: cluster, recipe: recipe, resource: cluster.Resource()}
}
