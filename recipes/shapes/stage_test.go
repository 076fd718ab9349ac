package shapes_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/redis"
	"github.com/lockpick/lockpick/internal/store/storetest"
	"github.com/lockpick/lockpick/internal/store/zookeeper"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/shapes"
)

const (
	lease = 1050 * time.Millisecond
	// bound is how long a sound lock may take to recover.
	bound = 2*lease + 2*time.Second
)

var stores = map[string]store.Store{redis.Store.Name: redis.Store, zookeeper.Store.Name: zookeeper.Store}

func TestMain(m *testing.M) { storetest.Main(m) }

// stage is one shape on a resource of its own.
type stage struct {
	*testing.T
	recipe   recipes.Recipe
	cluster  *store.Cluster
	resource string
}

// eachShape runs a test for all shapes at once. They mostly wait, so the limit on parallel tests need not apply.
func eachShape(t *testing.T, test func(stage)) {
	for _, s := range stores {
		storetest.Cluster(t, s) // A server that is starting would slow the others' clients.
	}
	var running sync.WaitGroup
	for _, recipe := range shapes.Recipes() {
		cluster := storetest.Cluster(t, stores[recipe.Store])
		running.Go(func() {
			t.Run(recipe.Name, func(t *testing.T) { test(stage{t, recipe, cluster, cluster.Resource()}) })
		})
	}
	running.Wait()
}

type client struct {
	*testing.T
	lock recipes.Lock
	line *store.Line
}

func (s stage) open() client { return s.openWith(recipes.Config{}) }

func (s stage) openWith(config recipes.Config) client {
	s.Helper()
	line := storetest.Line(s, s.cluster, s.resource)
	config.Servers, config.Resource, config.Lease = line.Addrs, s.resource, lease
	opened, err := s.recipe.Open(s.Context(), config)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = opened.Close() })
	return client{s.T, opened.(recipes.Lock), line}
}

func (c client) acquire(timeout time.Duration, want bool) recipes.Grant {
	c.Helper()
	grant, err := c.lock.Acquire(c.Context(), recipes.Write, timeout)
	if err != nil || grant.Held != want {
		c.Fatalf("acquire: %+v, %v; want held to be %v", grant, err, want)
	}
	c.check(want)
	return grant
}

// startAcquire acquires in the background. An error counts as no grant.
func (c client) startAcquire() <-chan recipes.Grant {
	result := make(chan recipes.Grant, 1)
	go func() {
		grant, _ := c.lock.Acquire(context.Background(), recipes.Write, time.Minute)
		result <- grant
	}()
	return result
}

func (c client) await(result <-chan recipes.Grant, limit time.Duration, want bool) recipes.Grant {
	c.Helper()
	select {
	case grant := <-result:
		if grant.Held != want {
			c.Fatalf("acquire: %+v; want held to be %v", grant, want)
		}
		return grant
	case <-time.After(limit):
		c.Fatalf("the acquire has not returned after %v", limit)
		return recipes.Grant{}
	}
}

func (c client) check(want bool) {
	c.Helper()
	if held, err := c.lock.Check(c.Context(), recipes.Write); err != nil || held != want {
		c.Fatalf("check: %v, %v; want %v", held, err, want)
	}
}

func (c client) release() {
	c.Helper()
	if err := c.lock.Release(c.Context(), recipes.Write); err != nil {
		c.Fatal("release:", err)
	}
}

// handOver is how long a waiter may take to get a lock that has been released.
func (s stage) handOver() time.Duration {
	if s.recipe.Has(recipes.EarlyRelease) {
		return lease / 3
	}
	return bound
}
