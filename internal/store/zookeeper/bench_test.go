package zookeeper_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/bench"
	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/zookeeper"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/adapters"
	"github.com/lockpick/lockpick/scenarios"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func BenchmarkEnsembleReady(b *testing.B) {
	ready := func(s store.Store) func() float64 {
		return func() float64 {
			began := time.Now()
			c := must(s.Open(b.Context(), store.Spec{}))
			defer c.Close() //nolint:errcheck // Not what is measured.
			return time.Since(began).Seconds()
		}
	}
	bench.SideBySide(b, 15, "s-lockpick", "s-bare", ready(zookeeper.Store), ready(zookeeper.Bare(new([]string))))
}

const (
	round = 2 * time.Second
	lease = 4 * time.Second
)

func bareEnsemble(b *testing.B) (addrs []string) {
	c := must(zookeeper.Bare(&addrs).Open(b.Context(), store.Spec{}))
	b.Cleanup(func() { _ = c.Close() })
	return addrs
}

var resources atomic.Int64

// direct has clients take turns with no proxy, history or check, and returns their handoffs a second.
func direct(b *testing.B, addrs []string, recipe recipes.Recipe, clients int) float64 {
	config := recipes.Config{Servers: addrs, Resource: fmt.Sprint("/direct", resources.Add(1)), Lease: lease}
	var cycles []func() error
	for range clients {
		lock := must(recipe.Open(b.Context(), config)).(recipes.Lock)
		defer lock.Close() //nolint:errcheck // Not what is measured.
		cycles = append(cycles, func() error {
			must(lock.Acquire(context.Background(), recipes.Write, time.Minute))
			return lock.Release(context.Background(), recipes.Write)
		})
	}
	return bench.Rate(b, round, cycles)
}

var names = catalog.New(adapters.Recipes()...)

func BenchmarkHandoffsThroughHarness(b *testing.B) {
	addrs, recipe := bareEnsemble(b), must(names.Recipe(b.Context(), "zk-fair"))
	harness := runner.New(runner.Options{Progress: log.New(io.Discard, "", 0)})
	defer harness.Close() //nolint:errcheck // Not what is measured.
	for _, clients := range []int{5, 50, 200} {
		b.Run(fmt.Sprint(clients, "-clients"), func(b *testing.B) {
			load := scenarios.Scenario{Name: "load", Workload: &scenarios.Workload{Clients: clients, Resources: 1, Duration: round, Plain: true}}
			job := must(runner.NewJob(load, recipe, scenarios.Settings{Lease: lease}))
			bench.SideBySide(b, 9, "harness/s", "direct/s",
				func() float64 {
					return must(harness.Run(b.Context(), job, runner.Output{Folder: &result.Folder{Dir: b.TempDir()}})).Measures.HandoffsPerSecond
				},
				func() float64 { return direct(b, addrs, recipe, clients) })
		})
	}
}
