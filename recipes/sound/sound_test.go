package sound_test

import (
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/storetest"
	"github.com/lockpick/lockpick/internal/store/zookeeper"
	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/sound"
)

const patience = 20 * time.Second

func TestMain(m *testing.M) { storetest.Main(m) }

type client struct {
	*testing.T
	lock recipes.Lock
	line *store.Line
}

func connect(t *testing.T, recipe recipes.Recipe, cluster *store.Cluster, config recipes.Config) (recipes.Client, *store.Line) {
	line := storetest.Line(t, cluster, config.Resource)
	config.Servers = line.Addrs
	opened, err := recipe.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	return opened, line
}

func open(t *testing.T, recipe recipes.Recipe, cluster *store.Cluster, resource string) client {
	opened, line := connect(t, recipe, cluster, recipes.Config{Resource: resource, Lease: time.Minute})
	return client{t, opened.(recipes.Lock), line}
}

func (c client) acquire(timeout time.Duration, want bool) {
	c.Helper()
	if grant, err := c.lock.Acquire(c.Context(), recipes.Write, timeout); err != nil || grant.Held != want {
		c.Fatalf("acquire: %+v, %v; want held to be %v", grant, err, want)
	}
	if c.holds() != want {
		c.Fatalf("check does not say %v", want)
	}
}

func (c client) holds() bool {
	held, _ := c.lock.Check(c.Context(), recipes.Write)
	return held
}

func (c client) release() {
	c.Helper()
	if err := c.lock.Release(c.Context(), recipes.Write); err != nil || c.holds() {
		c.Fatalf("release: %v, and check says %v", err, c.holds())
	}
}

func TestZooKeeperLocksAnswerAsTheHarnessExpects(t *testing.T) {
	cluster := storetest.Cluster(t, zookeeper.Store)
	for _, recipe := range sound.Recipes() {
		if recipe.Store != zookeeper.Store.Name || !recipe.Kind.Locks() {
			continue
		}
		t.Run(recipe.Name, func(t *testing.T) {
			t.Parallel()
			resource := cluster.Resource()
			a, b := open(t, recipe, cluster, resource), open(t, recipe, cluster, resource)
			a.acquire(0, true)
			b.release()
			b.acquire(0, false)
			b.acquire(20*time.Millisecond, false)
			a.release()
			b.acquire(patience, true)

			if err := b.line.Expire(t.Context(), nil); err != nil {
				t.Fatal(err)
			}
			if err := wait.Until(t.Context(), time.Millisecond, func() (bool, error) { return !b.holds(), nil }); err != nil {
				t.Fatal(err)
			}
			if recipe.Kind == recipes.Election {
				b.acquire(patience, true) // the candidacy has outlived the session
			}
			b.release()
			b.release()
			a.acquire(0, true)
		})
	}
}
