package explore

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/scenarios"
)

const (
	// mostTries is how often a trial is run before it is given up as starved. The last time, it runs alone.
	mostTries = 5
	// cohortSize is the most trials that share one fault on servers.
	cohortSize = 128
)

// trial is a script with its faults.
type trial struct {
	scenario scenarios.Scenario
	script   string
	depth    int
	calm     bool // it is a script that gets no faults

	// What follows is about its latest fault.
	cost     int // at depth 1; the lowest go first
	fault    int // its step
	next     int // the first step after it has fired
	distance time.Duration
	site     *result.Site // its place in the coverage, at depth 1
}

func (t *trial) with(s scenarios.Scenario) *trial {
	changed := *t
	changed.scenario = s
	return &changed
}

// missed reports whether a fault's message never came. One that came and found nothing to hit has
// had its chance.
func missed(o runner.Outcome) bool {
	return o.Header == nil || slices.ContainsFunc(o.Events, func(e history.Event) bool {
		return e.Process == history.Nemesis && e.Type == history.Fail && e.Error == ""
	})
}

// broken lists what an attempt seemed to break, confirmed or not.
func broken(o runner.Outcome) []checker.Violation {
	if o.Report.Starved {
		return nil
	}
	return slices.Concat(o.Report.Violations, o.Report.Suspects)
}

// settled reports whether another try would add nothing.
func settled(o runner.Outcome) bool { return !o.Report.Starved && (!missed(o) || len(broken(o)) > 0) }

// final gives a point that was not reached a second chance, and a latecomer to its cohort a third.
// A starved trial gets more, in ever smaller crowds, only if the verdict needs it: it holds all others up.
func (x errand) final(o runner.Outcome, tries int) bool {
	if x.needsRoom(o) {
		return tries >= mostTries
	}
	return settled(o) || tries > 2 || tries > 1 && o.Header != nil
}

// needsRoom reports whether the verdict rests on an attempt that a slow machine has spoilt.
func (x errand) needsRoom(o runner.Outcome) bool {
	return !x.optional && (o.Report.Starved || o.Report.Strained && (x.convicts || x.depth == 0 || len(broken(o)) == 0 && !missed(o)))
}

// errand is a trial to run, and how.
type errand struct {
	*trial
	suspected  []string
	crowd      int
	faithful   bool // it must run as it would alone, with no wait for a cohort in the middle
	convicts   bool // it is to confirm a suspect
	ownDriver  bool
	optional   bool          // the verdict does not rest on it
	late       time.Duration // how long it waits before its first try
	correction time.Duration // of its distance
	admitted   func()        // called when it is no longer waiting to connect
}

// cohort is equal for errands that can share their fault on servers, and empty if there is none.
func (x errand) cohort() string {
	i := x.scenario.OnServers()
	if i < 0 {
		return ""
	}
	s := x.scenario.Steps[i]
	key := fmt.Sprint(s.Do, s.Server == scenarios.Leader, s.For, x.scenario.Set, x.ownDriver)
	if x.faithful {
		key += fmt.Sprint(x.scenario.Steps[:i])
	}
	return key
}

// correct has a trial that was out of step with its cohort set off later or sooner next time.
func (x *errand) correct(o runner.Outcome) {
	if o.Early > 0 {
		x.correction -= o.Early
	} else if o.Header == nil {
		x.correction += pause
	}
}

func (e *Explorer) attempt(x errand) runner.Attempt {
	job := e.job
	job.Scenario = x.scenario
	return runner.Attempt{Job: job, Suspected: x.suspected, InStep: x.faithful, OwnDriver: x.ownDriver, Distance: max(0, x.distance+x.correction), Admit: func(ctx context.Context) func() {
		if x.admitted != nil {
			defer x.admitted()
		}
		return e.pace.admit(ctx)
	}}
}

// try runs a trial with faults on clients until it is settled. A starved one gets more room each time.
func (e *Explorer) try(ctx context.Context, x errand) (o runner.Outcome, err error) {
	if err := wait.For(ctx, x.late); err != nil {
		return o, err
	}
	for tries := 1; ; tries++ {
		if o, err = e.Runner.Try(ctx, e.attempt(x), x.crowd); err != nil {
			return o, err
		}
		e.ran(o)
		if x.final(o, tries) {
			return o, nil
		}
		if x.needsRoom(o) && tries > 1 {
			x.crowd = runner.Fewer(x.crowd)
		}
	}
}

// tryAll runs any trials until they are settled, and calls done with the index of each.
func (e *Explorer) tryAll(ctx context.Context, errands []errand, done func(int, runner.Outcome)) error {
	var mu sync.Mutex
	finish := func(i int, o runner.Outcome) {
		mu.Lock()
		defer mu.Unlock()
		done(i, o)
	}
	work, ctx := errgroup.WithContext(ctx)
	cohorts := map[string][]int{}
	var order []string
	for i, x := range errands {
		if key := x.cohort(); key != "" {
			if cohorts[key] = append(cohorts[key], i); len(cohorts[key]) == 1 {
				order = append(order, key)
			}
			continue
		}
		work.Go(func() error {
			o, err := e.try(ctx, x)
			if err == nil {
				finish(i, o)
			}
			return err
		})
	}
	for _, key := range order {
		work.Go(func() error { return e.tryTogether(ctx, errands, cohorts[key], finish) })
	}
	return work.Wait()
}

// tryTogether runs the errands of one cohort. The latecomers and the starved go again.
func (e *Explorer) tryTogether(ctx context.Context, errands []errand, waiting []int, done func(int, runner.Outcome)) error {
	crowd, ownDrivers := errands[waiting[0]].crowd, false
	for tries := 1; len(waiting) > 0; tries++ {
		var again []int
		died, starved, most := false, false, min(cohortSize, crowd)
		if ownDrivers = ownDrivers || e.Runner.NeedsOwnDriver(e.attempt(errands[waiting[0]])); ownDrivers {
			most = min(most, runner.MostDrivers)
		}
		for members := range slices.Chunk(waiting, evenly(len(waiting), most)) {
			attempts := make([]runner.Attempt, len(members))
			for m, i := range members {
				attempts[m] = e.attempt(errands[i])
				attempts[m].OwnDriver = ownDrivers
			}
			outcomes, err := e.Runner.TryTogether(ctx, attempts, crowd)
			if err != nil {
				return err
			}
			for m, i := range members {
				if e.ran(outcomes[m]); outcomes[m].Died {
					again, died = append(again, i), true
				} else if errands[i].final(outcomes[m], tries) {
					done(i, outcomes[m])
				} else {
					again = append(again, i)
					errands[i].correct(outcomes[m])
					starved = starved || errands[i].needsRoom(outcomes[m])
				}
			}
		}
		if waiting = again; died {
			ownDrivers, tries = true, tries-1
		} else if starved && tries > 1 {
			crowd = runner.Fewer(crowd)
		}
	}
	return nil
}

// evenly is the size of the fewest equal chunks of at most most that hold n.
func evenly(n, most int) int {
	chunks := (n + most - 1) / most
	return (n + chunks - 1) / chunks
}
