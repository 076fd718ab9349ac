package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/scenarios"
)

// isSmallAndReplays checks a finding, and returns its scenario.
func (s *session) isSmallAndReplays(v result.Violation, twin string) scenarios.Scenario {
	s.Helper()
	replay, err := scenarios.Parse(v.Replay, []byte(s.read(v.Replay)), new(catalog.Catalog).Vocabulary())
	s.must(err)
	if len(replay.Clients) > 3 || v.Replays == 0 {
		s.Errorf("%s has %d clients, and was replayed %d times", v.ID, len(replay.Clients), v.Replays)
	}
	s.run(1, "check", v.History)
	// A twin that never sends the message of the fault shows nothing either way.
	if output, err := s.command("run", v.Replay, "--recipe", twin).Output(); strings.Contains(string(output), "INCONCLUSIVE") && strings.Contains(string(output), "did not fire") {
		s.Logf("%s does not send the message that %s names", twin, v.ID)
	} else if err != nil {
		s.Errorf("the replay of %s with %s: %v\n%s", v.ID, twin, err, output)
	}
	return replay
}

func TestExploreFindsAFlawAndShrinksIt(t *testing.T) {
	s := newSession(t)
	run := s.result(1, "explore", "zk-retried-add", "--fail-fast").Runs[0]
	v := run.Violations[0]
	replay := s.isSmallAndReplays(v, "zk-counter")
	if v.Guarantee != "count" || len(replay.Steps) != 2 || v.Recurred < 9 || run.Search.Complete {
		t.Errorf("found %s, which recurred %d times, in %v", v.ID, v.Recurred, replay.Steps)
	}
	s.run(1, "run", v.Replay)
}

func TestExploreWithNoFaultsAndKnownFindings(t *testing.T) {
	s := newSession(t)
	found := ids(s.result(1, "explore", "zk-barging", "--depth", "0").Runs[0])
	if !slices.Equal(found, []string{"zk-barging/fairness/overtaken"}) {
		t.Errorf("found %v, want one finding for the one cause", found)
	}
	s.run(0, "explore", "zk-barging", "--depth", "0", "--known", s.write("known", strings.Join(found, "\n")))
}

func TestShardsOfASoundLockPassOnlyTogether(t *testing.T) {
	s := newSession(t)
	var planned []int
	for _, shard := range []string{"1", "2"} {
		run := s.result(0, "explore", "redis", "--shard", shard+"/2", "--out", "shard"+shard).Runs[0]
		planned = append(planned, run.Search.Planned)
	}
	// CI gathers the shards' folders somewhere else.
	s.must(os.Rename(filepath.Join(s.dir, "shard2"), filepath.Join(s.dir, "moved")))
	merged := s.result(0, "report", "shard1", "moved").Runs[0]
	if got := merged.Search; min(planned[0], planned[1]) < 300 || got.Done != planned[0]+planned[1] || !got.Whole() {
		t.Errorf("the shards planned %v, and merge to %d done", planned, got.Done)
	}
	s.run(0, "check", s.result(2, "report", "moved").Runs[0].History)
	stdout, _ := s.run(2, "report", "shard1", "shard1")
	s.contains(stdout, "shard 2/2 of the search of redis is missing")
}

func TestSearchThatDoesNotFinishIsNoPass(t *testing.T) {
	s := newSession(t)
	run := s.result(2, "explore", "redis", "--budget", "1s").Runs[0]
	if s.contains(strings.Join(run.Doubts, "\n"), "budget"); run.Verdict != checker.Inconclusive {
		t.Errorf("the verdict is %s", run.Verdict)
	}
}

// BenchmarkEveryFlaw searches each flawed recipe that has a scenario in testdata, taking from that
// only the name of its sound twin.
func BenchmarkEveryFlaw(b *testing.B) {
	files := append(newSession(b).testdata("flawed/*.yaml"), "ghost-node")
	seen := map[string]bool{}
	for _, file := range files {
		scenario, err := new(catalog.Catalog).Scenario(file)
		if err != nil {
			b.Fatal(err)
		}
		slices.SortFunc(scenario.Recipes, func(x, y scenarios.Expectation) int {
			return strings.Count(x.Expect, scenarios.Pass) - strings.Count(y.Expect, scenarios.Pass)
		})
		flawed, twin := scenario.Recipes[0].Recipe, scenario.Recipes[1].Recipe
		if seen[flawed] {
			continue
		}
		seen[flawed] = true
		b.Run(flawed, func(b *testing.B) {
			s := newSession(b)
			v := s.result(1, "explore", flawed, "--fail-fast").Runs[0].Violations[0]
			b.Log(v.ID, s.isSmallAndReplays(v, twin).Steps)
			b.ReportMetric(v.FoundAfter, "s-to-first-hit")
			b.ReportMetric(float64(v.Recurred), "of-10-replays")
			if v.Recurred >= 9 {
				s.run(1, "run", v.Replay, "--repeat", "2")
			}
		})
	}
}
