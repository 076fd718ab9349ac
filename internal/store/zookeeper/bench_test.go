package zookeeper_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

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

// sideBySide measures two things in turn, and reports each one's median and the median of their ratios.
func sideBySide(b *testing.B, rounds int, unit, baseUnit string, measure, base func() float64) {
	var values, bases, ratios []float64
	for range rounds {
		value, base := measure(), base()
		values, bases, ratios = append(values, value), append(bases, base), append(ratios, value/base)
	}
	for unit, series := range map[string][]float64{unit: values, baseUnit: bases, "ratio": ratios} {
		b.ReportMetric(slices.Sorted(slices.Values(series))[rounds/2], unit)
	}
	b.ReportMetric(0, "ns/op")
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
	sideBySide(b, 15, "s-lockpick", "s-bare", ready(zookeeper.Store), ready(zookeeper.Bare(new([]string))))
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
	var locks []recipes.Lock
	for range clients {
		lock := must(recipe.Open(b.Context(), config)).(recipes.Lock)
		defer lock.Close() //nolint:errcheck // Not what is measured.
		locks = append(locks, lock)
	}
	var handoffs atomic.Int64
	var working sync.WaitGroup
	began := time.Now()
	for _, lock := range locks {
		working.Go(func() {
			for time.Since(began) < round {
				must(lock.Acquire(context.Background(), recipes.Write, time.Minute))
				handoffs.Add(1)
				must(0, lock.Release(context.Background(), recipes.Write))
			}
		})
	}
	working.Wait()
	return float64(handoffs.Load()) / time.Since(began).Seconds()
}

var names = catalog.New(adapters.Recipes()...)

func BenchmarkHandoffsThroughHarness(b *testing.B) {
	addrs, recipe := bareEnsemble(b), must(names.Recipe("zk-fair"))
	harness := runner.New(runner.Options{Folder: must(result.NewFolder(b.TempDir())), Progress: log.New(io.Discard, "", 0)})
	defer harness.Close() //nolint:errcheck // Not what is measured.
	for _, clients := range []int{5, 50, 200} {
		b.Run(fmt.Sprint(clients, "-clients"), func(b *testing.B) {
			load := scenarios.Scenario{Name: "load", Workload: &scenarios.Workload{Clients: clients, Resources: 1, Duration: round, Plain: true}}
			job := must(runner.NewJob(load, recipe, scenarios.Settings{Lease: lease}))
			sideBySide(b, 9, "harness/s", "direct/s",
				func() float64 { return must(harness.Run(b.Context(), job)).Measures.HandoffsPerSecond },
				func() float64 { return direct(b, addrs, recipe, clients) })
		})
	}
}
