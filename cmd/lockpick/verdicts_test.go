package main

import (
	"strings"
	"testing"
)

func TestSoundLocksOfManyShapesPass(t *testing.T) {
	t.Parallel()
	all := cases{}
	for _, lock := range []string{"polling", "backoff", "blpop", "pubsub", "gate", "watch", "asks-the-server", "fixed-term-patient"} {
		all[lock] = func(s *session) {
			runs := s.judge(0, lock, "run", s.write("turns.yaml", takeTurns), "holder-partition", "holder-crash", "session-kill")
			for _, guarantee := range []string{"exclusion", "validity", "release"} {
				s.judgedAs(runs[0], guarantee, "held")
			}
			for _, run := range runs {
				if len(run.Warnings) > 0 {
					s.Errorf("%s has warnings: %q", run.Scenario, run.Warnings)
				}
			}
		}
	}
	all.runSideBySide(t)
}

func TestHoldThatRunsOutIsNoViolation(t *testing.T) {
	t.Parallel()
	cases{
		"after a stranger's release that sent nothing": func(s *session) {
			run := s.play(0, "fixed-term", "lease: 1050ms\nsteps: [acquire: a, release: c, acquire: b, await: b]")
			s.judgedAs(run, "exclusion", "held")
		},
		"after an inner release": func(s *session) {
			run := s.play(0, "fixed-term-reentrant", "steps: [acquire: a, acquire: a, release: a, sleep: 1.5 leases]")
			s.judgedAs(run, "reentrancy", "held")
		},
	}.runSideBySide(t)
}

func TestExpireDoesOnlyWhatTheStoreCould(t *testing.T) {
	t.Parallel()
	hitsTheKey := func(lock string) func(*session) {
		return func(s *session) {
			run := s.judge(0, lock, "run", "session-kill")[0]
			if run.Faults != 2 || strings.Contains(strings.Join(run.Notes, "\n"), "nothing to hit") {
				s.Errorf("%d of 2 faults fired, with the notes %q", run.Faults, run.Notes)
			}
		}
	}
	cases{
		"a hash":           hitsTheKey("hash"),
		"another database": hitsTheKey("database-3"),
		"a sorted set with no time to live": func(s *session) {
			run := s.judge(0, "sorted-set", "run", "session-kill")[0]
			s.contains(strings.Join(run.Notes, "\n"), "nothing to hit")
		},
		"a permanent marker key": func(s *session) {
			run := s.play(0, "permit-list", "steps: [acquire: a, try: b, expire: b, try: c]")
			s.contains(strings.Join(run.Notes, "\n"), "nothing to hit")
		},
	}.runSideBySide(t)
}

func TestUnusualConnectionsGetAVerdict(t *testing.T) {
	t.Parallel()
	cases{
		"a session for each hold": func(s *session) {
			s.judgedAs(s.play(0, "session-per-hold", takeTurns), "exclusion", "held")
		},
		"a session for each hold, and a deaf holder": func(s *session) {
			run := s.play(1, "session-deaf", "steps: [acquire: a, acquire: b, sleep: 0.3 leases, partition: a, await: b, sleep: 0.2 leases, heal: all]")
			s.broke(run.Run, "exclusion")
		},
		"a lost invalidation push": func(s *session) {
			run := s.play(0, "push", `
lease: 2s
steps:
  - acquire: a
  - acquire: b
  - sleep: 0.2 leases # b starts to track the key
  - drop: {client: b, event: message}
  - release: a
  - await: b`)
			if run.Faults != 1 {
				s.Errorf("%d faults fired, want the drop", run.Faults)
			}
		},
		"an array for a connection that has subscribed": func(s *session) {
			s.judgedAs(s.play(0, "subscribed", takeTurns), "exclusion", "held")
		},
	}.runSideBySide(t)
}

func TestLocksThatBreakWithNoFaultFail(t *testing.T) {
	t.Parallel()
	breaks := func(lock, scenario string, guarantees ...string) func(*session) {
		return func(s *session) {
			run := s.play(1, lock, scenario)
			s.judgedAs(run, s.broke(run.Run, guarantees...).Guarantee, "broken")
		}
	}
	cases{
		"SET without NX": func(s *session) {
			s.broke(s.judge(1, "overwrite", "run", "holder-partition")[0].Run, "validity", "exclusion")
		},
		"every release throws": breaks("release-typo", takeTurns, "release"),
		"a grant is dead after a long wait": breaks("stale-grant",
			"steps: [acquire: a, acquire: b, sleep: 1.2 leases, release: a, await: b, sleep: 0.3 leases, release: b]", "validity"),
		"the promised renewal never starts": breaks("no-renewal",
			"steps: [acquire: a, acquire: b, sleep: 1.5 leases, release: a, await: b]", "validity"),
		"a nested acquire follows a loss": breaks("stale-count",
			"steps: [acquire: a, sleep: 1.2 leases, acquire: b, await: b, acquire: {client: a, timeout: 0.2 leases}]", "exclusion"),
		"the releaser overtakes a waiter": breaks("unfair",
			"lease: 2s\nsteps: [acquire: a, acquire: b, sleep: 0.25 leases, release: a, acquire: a, sleep: 0.1 leases, release: a, await: b]", "fairness"),
	}.runSideBySide(t)
}

func TestPromiseThatAScenarioNeverTriesIsNotJudged(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	run := s.play(0, "fixed-term-reentrant", takeTurns)
	s.judgedAs(run, "exclusion", "held")
	s.judgedAs(run, "reentrancy", "not judged")
}

func TestWastefulLocksPassWithAWarning(t *testing.T) {
	t.Parallel()
	cases{
		"a waiter spins": func(s *session) {
			run := s.play(0, "busy-wait", "steps: [acquire: a, acquire: b, sleep: 0.5 leases, release: a, await: b]")
			s.contains(strings.Join(run.Warnings, "\n"), "spins")
		},
		"each hold leaks a connection": func(s *session) {
			run := s.play(0, "leaky", "steps:\n"+strings.Repeat("- acquire: a\n- release: a\n", 12))
			s.contains(strings.Join(run.Warnings, "\n"), "connections")
		},
	}.runSideBySide(t)
}

func TestMistakesInAnAdapterAreNamed(t *testing.T) {
	t.Parallel()
	inconclusive := func(lock string, wants ...string) func(*session) {
		return func(s *session) {
			stdout, stderr := s.run(2, "run", s.write("turns.yaml", takeTurns), "--driver", s.testLock(lock))
			s.contains(stdout+stderr, wants...)
		}
	}
	cases{
		"a key of its own":    inconclusive("own-key", "outside", "Resource"),
		"a node of its own":   inconclusive("own-path", "outside", "Resource"),
		"a check that throws": inconclusive("wrong-adapter", "check", errBrokenAdapter.Error()),
		"a misspelt field in hello": func(s *session) {
			// The script is in a file, so that a message which quotes the command does not have the field.
			script := s.write("driver.sh", `read -r _; echo '{"id":1,"ok":true,"name":"sh","store":"redis","kind":"mutex","promise":["fair"]}'; cat`)
			_, stderr := s.run(3, "run", s.calm(), "--driver", "sh "+script)
			s.contains(stderr, `"promise"`)
		},
	}.runSideBySide(t)
}

func TestCallThatHangsWithNoFaultIsAFinding(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	v := s.broke(s.play(1, "release-hangs", "bound: 1s\nsteps: [acquire: a, release: a]").Run, "progress")
	s.contains(v.Command, v.Replay, "--driver")
	s.broke(s.judge(1, "release-hangs", "run", v.Replay)[0].Run, "progress")
}

func TestTwoBugsInOneCallHaveTwoIDs(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	// In the first, a's SET overwrites b's key. In the second, a's key expires before a hears of it.
	lateRequest := s.write("late-request.yaml", "steps: [delay: {client: a, request: set}, acquire: a, acquire: b, await: b, heal: all, await: a]")
	lateReply := s.write("late-reply.yaml", "steps: [delay: {client: a, reply: set}, acquire: a, acquire: b, await: b, heal: all, await: a]")
	runs := s.judge(1, "two-bugs", "run", lateRequest, lateReply)
	first, second := s.broke(runs[0].Run, "exclusion"), s.broke(runs[1].Run, "exclusion")
	if first.ID == second.ID {
		t.Errorf("both bugs have the id %s", first.ID)
	}
}
