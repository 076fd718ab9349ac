package main

import (
	"context"
	"io"
	"log"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/bench"
	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

// BenchmarkDriver has the same zk-fair in a driver and in the harness's own process.
func BenchmarkDriver(b *testing.B) {
	s, ctx, names := newSession(b), b.Context(), catalog.New()
	defer names.Close() //nolint:errcheck // Not what is measured.
	inside, err := names.Recipe(ctx, "zk-fair")
	s.must(err)
	outside, err := names.Driver(ctx, s.driver("none")+" zk-fair")
	s.must(err)
	harness := runner.New(runner.Options{Progress: log.New(io.Discard, "", 0)})
	defer harness.Close() //nolint:errcheck // Not what is measured.
	handoff := func(r recipes.Recipe) func() float64 {
		load := scenarios.Scenario{Name: "load", Workload: &scenarios.Workload{Clients: 5, Resources: 1, Duration: 2 * time.Second, Plain: true}}
		job, err := runner.NewJob(load, r, scenarios.Settings{Lease: 4 * time.Second})
		s.must(err)
		return func() float64 {
			run, err := harness.Run(ctx, job, runner.Output{Folder: &result.Folder{Dir: s.dir}})
			s.must(err)
			return 1e6 / run.Measures.HandoffsPerSecond
		}
	}
	b.Run("handoff", func(b *testing.B) {
		bench.SideBySide(b, 9, "µs-driver", "µs-inside", handoff(outside), handoff(inside))
	})
	b.Run("round-trip", func(b *testing.B) {
		bench.SideBySide(b, 9, "µs-round-trip", "µs-handoff", roundTrip(ctx, s, outside), handoff(inside))
	})
}

// roundTrip times a check, which the driver answers with no network.
func roundTrip(ctx context.Context, s *session, r recipes.Recipe) func() float64 {
	zk, err := catalog.StoreOf(r)
	s.must(err)
	cluster, err := zk.Open(ctx, store.Spec{})
	s.must(err)
	s.Cleanup(func() { s.must(cluster.Close()) })
	line, err := cluster.Line("/r")
	s.must(err)
	client, err := r.Connect(ctx, recipes.Config{Servers: line.Addrs, Resource: "/r", Lease: time.Minute})
	s.must(err)
	return func() float64 {
		const checks = 5000
		began := time.Now()
		for range checks {
			_, err := client.(recipes.Lock).Check(ctx, recipes.Write)
			s.must(err)
		}
		return float64(time.Since(began).Microseconds()) / checks
	}
}
