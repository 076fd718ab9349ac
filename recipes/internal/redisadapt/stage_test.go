package redisadapt_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/redis"
	"github.com/lockpick/lockpick/internal/store/storetest"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/adapters"
	"github.com/lockpick/lockpick/recipes/flawed"
	"github.com/lockpick/lockpick/recipes/sound"
)

const (
	lease    = time.Second
	patience = 30 * time.Second
)

func TestMain(m *testing.M) { storetest.Main(m) }

// all is every Redis recipe, by name.
var all = func() map[string]recipes.Recipe {
	named := map[string]recipes.Recipe{}
	for _, recipe := range slices.Concat(sound.Recipes(), adapters.Recipes(), flawed.Recipes()) {
		if recipe.Store == redis.Store.Name {
			named[recipe.Name] = recipe
		}
	}
	return named
}()

// scene is clients of one recipe that share a key.
type scene struct {
	t       *testing.T
	cluster *store.Cluster
	recipe  recipes.Recipe
	config  recipes.Config
}

func onCluster(t *testing.T, cluster *store.Cluster, name string, ttl time.Duration) scene {
	return scene{t, cluster, all[name], recipes.Config{
		Topology: cluster.Spec.Topology, Primary: cluster.Layout.Primary, Replicas: cluster.Layout.Replicas,
		Resource: cluster.Resource(), Lease: ttl,
	}}
}

func onOneServer(t *testing.T, name string, ttl time.Duration) scene {
	return onCluster(t, storetest.Cluster(t, redis.Store), name, ttl)
}

// ownCluster is for a test that harms its servers.
func ownCluster(t *testing.T, spec store.Spec) *store.Cluster {
	cluster, err := redis.Store.Open(t.Context(), spec)
	check(t, err)
	t.Cleanup(func() { check(t, cluster.Close()) })
	return cluster
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// each runs a test for each recipe at once. They only wait, so the limit on parallel tests need not apply.
func each(t *testing.T, names []string, test func(t *testing.T, name string)) {
	done := make(chan bool)
	for _, name := range names {
		go func() { done <- t.Run(name, func(t *testing.T) { test(t, name) }) }()
	}
	for range names {
		<-done
	}
}

type player struct {
	*store.Line
	t    *testing.T
	lock recipes.Lock
}

func (s scene) join() player {
	line := storetest.Line(s.t, s.cluster, s.config.Resource)
	s.config.Servers = line.Addrs
	client, err := s.recipe.Open(s.t.Context(), s.config)
	check(s.t, err)
	s.t.Cleanup(func() { _ = client.Close() })
	return player{line, s.t, client.(recipes.Lock)}
}

func (p player) gets(timeout time.Duration) bool {
	grant, err := p.lock.Acquire(context.Background(), recipes.Write, timeout)
	if err != nil {
		p.t.Error("acquire:", err)
	}
	return grant.Held
}

func (p player) takes() player {
	p.t.Helper()
	if !p.gets(patience) {
		p.t.Fatal("the lock was never granted")
	}
	return p
}

func (p player) believes() bool {
	yes, _ := p.lock.Check(context.Background(), recipes.Write)
	return yes
}

func (p player) releases() {
	p.t.Helper()
	check(p.t, p.lock.Release(p.t.Context(), recipes.Write))
}

// delayed keeps back the connection of the first message that matches, from that message on.
type delayed struct {
	caught  chan struct{}
	deliver func()
}

func (p player) delays(matches func(*network.Message) bool) delayed {
	var victim atomic.Pointer[network.Message]
	caught := make(chan struct{})
	return delayed{caught, p.Hold(func(m *network.Message) bool {
		if matches(m) && victim.CompareAndSwap(nil, m) {
			close(caught)
		}
		return victim.Load() == m
	})}
}

func takingRequest(m *network.Message) bool { return m.Kind == network.Request && !m.Routine }

func takingReply(m *network.Message) bool { return m.Kind == network.Reply && !m.Routine }
