package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/scenarios"
)

func ids(run result.Run) (ids []string) {
	for _, v := range run.Violations {
		ids = append(ids, v.ID)
	}
	return ids
}

// rechecks asserts that each saved history gives its run's verdict.
func (s *session) rechecks(r result.Result) {
	s.Helper()
	for _, run := range r.Runs {
		again := s.result(map[checker.Verdict]int{checker.Fail: 1, checker.Inconclusive: 2}[run.Verdict], "check", run.History).Runs[0]
		if again.Verdict != run.Verdict || again.Counts != run.Counts || !slices.Equal(ids(again), ids(run)) {
			s.Errorf("%s: check gives %+v, the run gave %+v", run.History, again, run)
		}
	}
}

func TestBuiltinScenariosEndAsExpected(t *testing.T) {
	t.Parallel()
	// The random scenario has a shorter twin below.
	names := slices.DeleteFunc(scenarios.Builtin(), func(name string) bool { return name == "random" })
	for half := range slices.Chunk(names, (len(names)+1)/2) {
		t.Run(half[0]+" to "+half[len(half)-1], func(t *testing.T) {
			t.Parallel()
			newSession(t).endAsExpected(half...)
		})
	}
}

func TestEveryKindSurvivesEveryFaultUnderLoad(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	random, err := new(catalog.Catalog).Scenario("random")
	s.must(err)
	random.Workload.Duration, random.Nemesis.Every = random.Workload.Duration/4, random.Nemesis.Every/4
	s.endAsExpected(s.write("random.yaml", string(scenarios.Marshal(random))))
}

func (s *session) endAsExpected(names ...string) {
	t := s.TB
	r := s.result(0, append([]string{"run", "--seed", "1"}, names...)...)
	for _, run := range r.Runs {
		if run.Verdict == checker.Pass && run.Faults > 0 && run.HoldsAfterFault == 0 {
			t.Errorf("%s with %s did no work after its faults", run.Scenario, run.Recipe)
		}
		if run.Scenario == "herd" {
			if woken := run.Measures.WakeupsPerHandoff; run.Recipe == "zk-fair" && woken > 1.01 || run.Recipe == "zk-herd" && woken < 10 {
				t.Errorf("a release of %s wakes %v of 19 waiters", run.Recipe, woken)
			}
		}
		if run.Scenario == "paused-holder" && run.FencedWrites != 1 {
			t.Errorf("%s: the resource refused %d writes, want the paused holder's", run.Recipe, run.FencedWrites)
		}
	}
	s.contains(s.read(filepath.Join(filepath.Dir(r.Runs[0].History), "result.json")), r.Runs[0].Scenario)
	s.rechecks(r)
}

// Redlock's client sends to three servers at once, and a fault before the first request must precede them all.
func TestFaultAtAMessageHoldsEveryConnection(t *testing.T) {
	s := newSession(t)
	s.run(0, "run", "--repeat", "10", s.write("first.yaml", `
recipes: {redsync: exclusion}
topology: redlock
lease: 10s
steps:
  - partition: {client: a, request: set, from: follower}
  - acquire: a
  - await: a
  - wipe: leader
  - heal: wipe
  - try: b`))
}

func TestEveryGuaranteeHasARecipeThatBreaksIt(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	r := s.result(0, append([]string{"run", "ghost-node"}, s.testdata("flawed/*.yaml")...)...)
	for _, g := range checker.Guarantees() {
		if !slices.ContainsFunc(r.Runs, func(run result.Run) bool { return run.Expected == g.Name }) {
			t.Errorf("no flawed recipe is shown to break %s", g.Name)
		}
	}
	s.rechecks(r)
}

func TestEveryFaultFires(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	r := s.result(0, append([]string{"run"}, append(s.testdata("*-faults.yaml"), s.testdata("layouts.yaml")...)...)...)
	for _, run := range r.Runs {
		if want := map[string]int{"client-faults": 10, "server-faults": 5, "layouts": 3}[run.Scenario]; run.Faults != want {
			t.Errorf("%s with %s fired %d faults, want %d", run.Scenario, run.Recipe, run.Faults, want)
		}
	}
	s.contains(s.read(filepath.Join(filepath.Dir(r.Runs[len(r.Runs)-1].History), "server-1.log")), "INFO")
}

func TestFindingIsToldReplayedAndAccepted(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	stdout, _ := s.run(1, "run", "holder-partition", "--recipe", "ZK-deaf", "--out", "my out")
	replay := "my out/holder-partition-zk-deaf/scenario.yaml"
	s.contains(stdout, "FAIL", "exclusion", "a is cut off from every server", "lease 1s", "replay:  lockpick run '"+replay+"'")

	again := s.result(1, "run", replay, "--out", "my out")
	s.contains(s.read("my out/earlier/result.json"), "holder-partition-zk-deaf/history.jsonl")
	s.contains(s.read("my out/result.json"), "holder-partition-zk-deaf-2/history.jsonl")

	known := s.write("known", "\ufeff# accepted\r\n\r\n"+ids(again.Runs[0])[0]+"\r\nzk-deaf/orphan/gone\r\n")
	if r := s.result(0, "check", again.Runs[0].History, "--known", known); !slices.Equal(r.Fixed, []string{"zk-deaf/orphan/gone"}) {
		t.Errorf("fixed: %v", r.Fixed)
	}
}

func TestAcceptedSuspectIsConfirmedOnce(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	late := s.write("late.yaml", "recipes: {zk-unprotected: pass}\nlease: 3s\nsteps:\n- drop: {client: a, reply: create}\n- acquire: {client: a, timeout: 1s}\n")
	stdout, stderr := s.run(0, "run", late, "--known", s.write("known", "zk-unprotected/orphan/acquire-refused"))
	if s.contains(stderr, "orphan counts only if it recurs"); strings.Contains(stderr, "showed nothing") || strings.Contains(stdout+stderr, "did not recur") {
		t.Error(stderr, stdout)
	}
}

func TestRunsThatShowNothingDoNotPass(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	unfired := s.write("unfired.yaml", "recipes: {zk-fair: pass}\nsteps:\n- drop: {client: a, reply: getACL}\n- acquire: a\n")
	unbroken := s.write("unbroken.yaml", "recipes: {zk-fair: exclusion}\nsteps: [acquire: a]\n")
	lost := s.write("lost.yaml", "recipes: {none: exclusion}\nworkload: {clients: 4, duration: 200ms}\n")
	r := s.result(1, "run", unfired, unbroken, lost, "--lease", "30s", "--set", "maxsessiontimeout=1500")
	if got := []checker.Verdict{r.Runs[0].Outcome(), r.Runs[1].Outcome()}; !slices.Equal(got, []checker.Verdict{checker.Inconclusive, checker.Fail}) {
		t.Errorf("outcomes are %v", got)
	}
	if lease := r.Runs[0].Settings.Lease; lease != "1.5s" {
		t.Errorf("the lease is %s, want the one that the servers granted", lease)
	}
	if r.Runs[2].LostUpdates == 0 {
		t.Error("no lock lost no update")
	}
}
