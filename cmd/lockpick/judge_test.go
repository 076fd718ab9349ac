package main

import (
	"encoding/json"
	"slices"
	"sync"
	"testing"

	"github.com/lockpick/lockpick/internal/result"
)

// takeTurns is a scenario in which a hands the lock to b, with no fault.
const takeTurns = "steps: [acquire: a, acquire: b, release: a, await: b, release: b]"

// judgedRun is a run of a JSON result, with the fields that other people's scripts read by name.
type judgedRun struct {
	result.Run
	Judged   map[string]string `json:"judged"`
	Warnings []string          `json:"warnings"`
}

// judge runs a command on a test lock. It fails the test unless the command exits with the code.
func (s *session) judge(code int, lock string, args ...string) []judgedRun {
	s.Helper()
	stdout, _ := s.run(code, append(args, "--driver", s.testLock(lock), "--json")...)
	var r struct{ Runs []judgedRun }
	s.must(json.Unmarshal([]byte(stdout), &r))
	if len(r.Runs) == 0 {
		s.Fatalf("the result has no runs:\n%s", stdout)
	}
	return r.Runs
}

// play is judge for one scenario, which is given as text.
func (s *session) play(code int, lock, scenario string) judgedRun {
	s.Helper()
	return s.judge(code, lock, "run", s.write("scenario.yaml", scenario))[0]
}

// broke returns the run's first violation of any of the guarantees, and fails the test if it has none.
func (s *session) broke(run result.Run, guarantees ...string) result.Violation {
	s.Helper()
	i := slices.IndexFunc(run.Violations, func(v result.Violation) bool { return slices.Contains(guarantees, v.Guarantee) })
	if i < 0 {
		s.Fatalf("found %v, want a violation of one of %v", ids(run), guarantees)
	}
	return run.Violations[i]
}

// judgedAs asserts how a guarantee ended.
func (s *session) judgedAs(run judgedRun, guarantee, want string) {
	s.Helper()
	if got := run.Judged[guarantee]; got != want {
		s.Errorf("%s is judged %q, want %q", guarantee, got, want)
	}
}

// commandSlots limits the cases that run at once, since each starts servers and a driver.
var commandSlots = make(chan struct{}, 6)

// cases are subtests by name. Each gets a session of its own.
type cases map[string]func(s *session)

// runSideBySide runs more cases at once than t.Parallel would on a small machine, because they mostly wait.
func (c cases) runSideBySide(t *testing.T) {
	var running sync.WaitGroup
	for name, test := range c {
		running.Go(func() {
			commandSlots <- struct{}{}
			defer func() { <-commandSlots }()
			t.Run(name, func(t *testing.T) { test(newSession(t)) })
		})
	}
	running.Wait()
}
