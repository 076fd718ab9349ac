package main

import "testing"

// A search takes all that the machine can bear, so these tests do not run in parallel. Their
// budgets only stop a search that has gone wrong.

func (s *session) search(code int, lock string, flags ...string) judgedRun {
	s.Helper()
	return s.judge(code, lock, append([]string{"explore", "--budget", "2m"}, flags...)...)[0]
}

func TestExploreLeavesAFixedTermLockAlone(t *testing.T) {
	s := newSession(t)
	s.judgedAs(s.search(0, "fixed-term", "--depth", "0", "--lease", "1050ms"), "exclusion", "held")
}

func TestExplorePassesALockWithNothingToExpire(t *testing.T) {
	s := newSession(t)
	run := s.search(0, "sorted-set", "--shard", "1/8")
	for _, site := range run.Search.Sites {
		if expire := site.Faults["expire"]; expire.Held+expire.Broke > 0 {
			t.Errorf("at %s, expire found something to hit: %+v", site, expire)
		}
	}
}

func TestExploreCountsAWatchLoopOnce(t *testing.T) {
	s := newSession(t)
	plain := s.search(0, "polling", "--shard", "1/8").Search.Planned
	watch := s.search(0, "watch", "--shard", "1/8").Search.Planned
	if watch == 0 || watch > 2*plain {
		t.Errorf("planned %d trials of the lock that polls with WATCH, and %d of the plain one", watch, plain)
	}
}

func TestExploreFindsARaceBehindANetworkCheck(t *testing.T) {
	s := newSession(t)
	s.broke(s.search(1, "get-then-set", "--fail-fast").Run, "exclusion")
}

func TestExploreFindsAReleaseThatThrows(t *testing.T) {
	s := newSession(t)
	s.broke(s.search(1, "release-typo", "--depth", "0", "--fail-fast").Run, "release")
}

func TestExploreFindsAStaleGrant(t *testing.T) {
	s := newSession(t)
	s.broke(s.search(1, "stale-grant", "--fail-fast").Run, "validity")
}

func TestExploreGoesOnAfterTheLibraryPanics(t *testing.T) {
	s := newSession(t)
	run := s.search(1, "deaf-and-panics", "--shard", "1/8")
	s.broke(run.Run, "exclusion")
	replay := s.broke(run.Run, "panic").Replay
	s.broke(s.judge(1, "deaf-and-panics", "run", replay)[0].Run, "panic")
}
