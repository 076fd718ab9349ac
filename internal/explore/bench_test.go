package explore_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/explore"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/runner"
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

func newRunner() *runner.Runner {
	return runner.New(runner.Options{Progress: log.New(io.Discard, "", 0)})
}

// search runs until done says that it has seen enough.
func search(b *testing.B, o explore.Options, done func(id string, firstHit time.Duration) bool) result.Run {
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	o.Runner, o.Output.Folder = newRunner(), &result.Folder{Dir: b.TempDir()}
	defer o.Runner.Close() //nolint:errcheck // Not what is measured.
	o.Confirmed = func(id string, firstHit time.Duration) {
		if done(id, firstHit) {
			stop()
		}
	}
	return must(must(explore.New(o)).Run(ctx))
}

// failure is one of examples/known-bugs, and the ids under which it shows.
type failure struct {
	number int
	ids    string
}

var failures = []struct {
	recipe string
	bugs   []failure
}{
	{"go-zookeeper", []failure{{1, "orphan/"}, {3, "exclusion/"}, {4, "progress/unusable"}}},
	{"kazoo-rw", []failure{{5, "progress/"}}},
	{"kazoo-counter", []failure{{6, "count/"}}},
	{"curator-latch", []failure{{7, "exclusion/"}, {8, "progress/"}}},
	{"curator-rw", []failure{{9, "exclusion/"}}},
	{"curator-counter", []failure{{10, "count/"}}},
	{"redsync", []failure{{11, "(exclusion|ownership)/"}}},
}

// sightings keeps when each of some failures first showed.
type sightings map[int]time.Duration

func (s sightings) note(bugs []failure, id string, at time.Duration) {
	for _, f := range bugs {
		if _, seen := s[f.number]; !seen && regexp.MustCompile("/"+f.ids).MatchString(id) {
			s[f.number] = at
		}
	}
}

// BenchmarkAgainstRandom gives the random scenario ten times as long as the search took to hit each
// failure. Both clocks include the start of the servers, and stop at the moment of the violation.
func BenchmarkAgainstRandom(b *testing.B) {
	for _, library := range failures {
		b.Run(library.recipe, func(b *testing.B) {
			names := catalog.New(adapters.Recipes()...)
			defer names.Close() //nolint:errcheck // Not what is measured.
			recipe, hits := must(names.Recipe(b.Context(), library.recipe)), sightings{}
			confirmed, began := sightings{}, time.Now()
			search(b, explore.Options{Recipe: recipe, Depth: 1}, func(id string, firstHit time.Duration) bool {
				confirmed.note(library.bugs, id, time.Since(began))
				hits.note(library.bugs, id, firstHit)
				return len(hits) == len(library.bugs)
			})
			if len(hits) < len(library.bugs) {
				b.Fatalf("the search found only %v", hits)
			}
			rows := map[int]string{}
			for _, every := range []time.Duration{time.Second, 10 * time.Second} {
				// The seeds run side by side, each on servers of its own: faults come by the clock, not by the load.
				seeds := make([]sightings, 3)
				var running sync.WaitGroup
				for seed := range seeds {
					running.Go(func() {
						seeds[seed] = random(b, must(names.Scenario("random")), recipe, library.bugs, hits, every, seed)
					})
				}
				running.Wait()
				for _, f := range library.bugs {
					rows[f.number] += fmt.Sprintf(" | every %s: %s", every, tell(seeds, f.number, 10*hits[f.number]))
				}
			}
			for _, f := range library.bugs {
				b.Logf("failure %d: search %.1fs, confirmed at %.1fs%s", f.number, hits[f.number].Seconds(), confirmed[f.number].Seconds(), rows[f.number])
			}
		})
	}
}

func tell(seeds []sightings, number int, budget time.Duration) string {
	var cells []string
	for _, s := range seeds {
		if at, seen := s[number]; seen && at <= budget {
			cells = append(cells, fmt.Sprintf("%.1fs", at.Seconds()))
		} else {
			cells = append(cells, "missed")
		}
	}
	return strings.Join(cells, ", ")
}

// random repeats the scenario until every failure has shown or has had its time. Each run deals every
// fault once, since only its end looks for orphans. A violation counts from the moment at which it
// happened, and with no need to recur or to tell its cause.
func random(b *testing.B, s scenarios.Scenario, r recipes.Recipe, bugs []failure, hits sightings, every time.Duration, seed int) sightings {
	harness, seen, began := newRunner(), sightings{}, time.Now()
	defer harness.Close() //nolint:errcheck // Not what is measured.
	for round := 0; ; round++ {
		var left time.Duration
		for _, f := range bugs {
			if _, done := seen[f.number]; !done {
				left = max(left, 10*hits[f.number]-time.Since(began))
			}
		}
		if left <= 0 {
			return seen
		}
		s.Workload.Duration, s.Nemesis.Every = max(time.Second, min(left, every*time.Duration(len(s.Nemesis.Faults)))), every
		job := must(runner.NewJob(s, r, scenarios.Settings{}))
		job.Seed = int64(1000*seed + round)
		o, err := harness.Try(b.Context(), runner.Attempt{Job: job}, 1)
		if err != nil {
			b.Error(err)
			return seen
		}
		for _, v := range slices.Concat(o.Report.Violations, o.Report.Suspects) {
			seen.note(bugs, v.ID, o.Began.Add(v.Time).Sub(began))
		}
	}
}

// BenchmarkDepthTwo finds the failures that need two faults, or other servers than the usual.
func BenchmarkDepthTwo(b *testing.B) {
	for _, c := range []struct{ recipe, topology, id string }{
		{"redislock", "sentinel", "/exclusion/acquire-ok"}, {"redsync", "redlock", "/exclusion/(holding|idle)"}, {"curator-discovery", "", "/registry/register-ok"},
	} {
		b.Run(c.recipe, func(b *testing.B) {
			names := catalog.New(adapters.Recipes()...)
			defer names.Close() //nolint:errcheck // Not what is measured.
			o := explore.Options{Recipe: must(names.Recipe(b.Context(), c.recipe)), Depth: 2, Settings: scenarios.Settings{Topology: c.topology}}
			run := search(b, o, func(id string, _ time.Duration) bool { return regexp.MustCompile(c.id).MatchString(id) })
			if len(run.Violations) == 0 {
				b.Fatal("found nothing")
			}
			for _, v := range run.Violations {
				b.Logf("%.1fs %s: %s", v.FoundAfter, v.ID, v.Message)
			}
		})
	}
}

// BenchmarkTrialsASecond compares a whole search with one trial at a time, which gets an even sample
// of the same trials: one shard in many.
func BenchmarkTrialsASecond(b *testing.B) {
	rate := func(o explore.Options) float64 {
		o.Recipe, o.Depth = must(catalog.New().Recipe(b.Context(), "zk-fair")), 1
		run := search(b, o, func(string, time.Duration) bool { return false })
		return float64(run.Trials) / run.Seconds
	}
	all, one := rate(explore.Options{}), rate(explore.Options{Parallel: 1, Shard: result.Shard{Index: 1, Of: 60}})
	b.ReportMetric(all, "trials/s")
	b.ReportMetric(one, "one-at-a-time/s")
	b.ReportMetric(all/one, "ratio")
}
