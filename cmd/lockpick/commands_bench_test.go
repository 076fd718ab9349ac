package main

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/lockpick/lockpick"
	"github.com/lockpick/lockpick/internal/bench"
	"github.com/lockpick/lockpick/internal/catalog"
)

const asGoTest = "as-go-test"

// goTest is a user's test binary, for a backend, a recipe, and scenarios or else a search.
func goTest(backend, name string, scenarios []string) {
	os.Args = os.Args[:1]
	testing.Main(regexp.MatchString, []testing.InternalTest{{Name: "TestLock", F: func(t *testing.T) {
		recipe, err := catalog.New().Recipe(context.Background(), name)
		switch o := (lockpick.Options{Backend: backend}); {
		case err != nil:
			t.Fatal(err)
		case len(scenarios) == 0:
			o.Explore(t, recipe)
		default:
			o.Run(t, recipe, scenarios...)
		}
	}}}, nil, nil)
}

func (s *session) seconds(args ...string) float64 {
	return bench.Seconds(func() {
		if output, err := s.command(args...).CombinedOutput(); err != nil {
			s.Fatalf("%v: %v\n%s", args, err, output)
		}
	})
}

// BenchmarkInterfaces times the same work, from start to exit, in each way that it can be asked for.
func BenchmarkInterfaces(b *testing.B) {
	s := newSession(b)
	load := func(clients int) []string {
		n := strconv.Itoa(clients)
		return []string{s.write("load-"+n+".yaml", "workload: {duration: 2s, clients: "+n+"}\n")}
	}
	for _, work := range []struct {
		name, recipe string
		scenarios    []string
	}{
		{"10-scripts", "zk-fair", slices.Repeat([]string{"ghost-node"}, 10)},
		{"100-scripts", "zk-fair", slices.Repeat([]string{"ghost-node"}, 100)},
		{"20-clients", "zk-fair", load(20)},
		{"200-clients", "zk-fair", load(200)},
		{"search", "redis", nil},
	} {
		for _, backend := range []string{"process", "docker"} {
			b.Run(work.name+"/"+backend, func(b *testing.B) {
				command := []string{"explore", "--backend", backend}
				inside := []string{work.recipe}
				if work.scenarios != nil {
					command, inside = slices.Concat([]string{"run", "--backend", backend}, work.scenarios), []string{"--recipe", work.recipe}
				}
				b.ReportMetric(s.seconds(slices.Concat(command, inside)...), "s-command")
				b.ReportMetric(s.seconds(slices.Concat(command, []string{"--driver", s.driver("none") + " " + work.recipe})...), "s-driver")
				b.ReportMetric(s.seconds(slices.Concat([]string{asGoTest, backend, work.recipe}, work.scenarios)...), "s-go-test")
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}

// BenchmarkOtherCommands times those that only the command line has.
func BenchmarkOtherCommands(b *testing.B) {
	s := newSession(b)
	for _, n := range []string{"10", "100"} {
		s.seconds("run", "ghost-node", "--recipe", "zk-fair", "--repeat", n, "--out", n)
		b.ReportMetric(s.seconds("report", n), "s-report-"+n)
	}
	b.ReportMetric(s.seconds("list"), "s-list")
	b.ReportMetric(s.seconds("doctor"), "s-doctor")
	b.ReportMetric(s.seconds("compare", "zk-fair", "redis", "--scenario", "holder-crash"), "s-compare")
	b.ReportMetric(0, "ns/op")
}
