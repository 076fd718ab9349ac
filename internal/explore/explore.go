// Package explore finds a recipe's bugs with no scenario written: it records short scripts, tries
// every fault at every message, and shrinks what breaks. It knows kinds, promises and protocols,
// and no library and no bug.
package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

// The limits of a search.
const (
	MaxDepth  = 4
	MaxShards = 1000
)

// Options say what to search, and how far.
type Options struct {
	Recipe   recipes.Recipe
	Settings scenarios.Settings
	Backend  store.Backend
	Seed     int64
	Depth    int
	Budget   time.Duration
	FailFast bool
	Shard    result.Shard
	Parallel int // zero lets the search decide

	Runner *runner.Runner
	Output runner.Output
	// Confirmed is called when a finding has recurred, with the time at which it was first hit, and
	// Found once it has been shrunk and saved.
	Confirmed func(id string, firstHit time.Duration)
	Found     func(result.Violation)
}

// Explorer is one search.
type Explorer struct {
	Options
	job        runner.Job // with no steps
	vocabulary scenarios.Vocabulary
	scripts    []*trial
	moves      []move
	pace       *pace
	began      time.Time
	stop       context.CancelCauseFunc // ends the search, but not the work on what it has found
	searching  context.Context
	recording  []history.Event // of the first script, to show for a search with no finding

	mu        sync.Mutex
	seen      map[string]int // how often each point, setting and trial of depth 1 has come up
	coverage  result.Search
	counts    result.Run
	doubts    []string
	exercised map[recipes.Promise]bool
	misused   bool // a trial with faults has shown a mistake in the adapter
	agenda    *agenda
	findings  findings
}

// The causes for which a search stops early.
var (
	errBudget  error = outOfBudget{}
	errMisused       = errors.New("the adapter has a mistake")
	errFound         = errors.New("it stopped at a finding")
)

// New finds every mistake in the options before any server starts.
func New(o Options) (_ *Explorer, err error) {
	o.Shard = cmp.Or(o.Shard, result.Shard{Index: 1, Of: 1})
	switch {
	case o.Depth < 0 || o.Depth > MaxDepth:
		return nil, fmt.Errorf("the depth must be from 0 to %d", MaxDepth)
	case o.Budget < 0:
		return nil, errors.New("the budget cannot be negative")
	case o.Shard.Index < 1 || o.Shard.Index > o.Shard.Of || o.Shard.Of > MaxShards:
		return nil, fmt.Errorf("a shard is I/N, with I from 1 to N and N at most %d", MaxShards)
	}
	e := &Explorer{Options: o, seen: map[string]int{}, exercised: map[recipes.Promise]bool{}, findings: newFindings(), vocabulary: new(catalog.Catalog).Vocabulary()}
	if e.job, err = runner.NewJob(scenarios.Scenario{}, o.Recipe, o.Settings); err != nil {
		return nil, err
	}
	if err := e.job.Place(o.Backend); err != nil {
		return nil, err
	}
	e.job.Seed, e.pace, e.moves = o.Seed, newPace(o.Parallel, e.job.Scenario.Lease), movesFor(e.job.Store, e.job.Layout())
	e.agenda = newAgenda(&e.mu, e.job.Store, e.moves)
	e.coverage = result.Search{Depth: o.Depth, Shards: []result.Shard{o.Shard}}
	for _, script := range scriptsFor(o.Recipe) {
		s, err := script.scenario(e.vocabulary)
		if err != nil {
			return nil, err
		}
		job, err := runner.NewJob(s, o.Recipe, o.Settings)
		if misfit, ok := errors.AsType[*scenarios.Misfit](err); ok {
			e.coverage.Skipped = append(e.coverage.Skipped, script.name+": no "+misfit.Lacks)
			continue
		}
		e.scripts = append(e.scripts, &trial{scenario: job.Scenario, script: script.name, calm: script.calm})
	}
	e.coverage.Scripts = len(e.scripts)
	return e, nil
}

// Run searches. If the context ends, it returns what was found until then, and no error.
func (e *Explorer) Run(ctx context.Context) (result.Run, error) {
	interrupted := ctx.Err
	ctx, endWork := context.WithCancelCause(ctx)
	defer endWork(nil)
	work, working := errgroup.WithContext(ctx)
	e.mu.Lock()
	e.began, e.findings.work, e.findings.ctx = time.Now(), work, working
	e.mu.Unlock()
	e.searching, e.stop = context.WithCancelCause(working)
	defer e.stop(nil)
	defer e.keepToBudget(endWork)()

	work.Go(func() error {
		err := e.search(e.searching)
		if cause := context.Cause(e.searching); cause != nil && err != nil {
			e.unfinished(cause)
			err = nil // The trials that were under way failed because it stopped.
		}
		return err
	})
	err := work.Wait()
	if err == nil && ctx.Err() == nil {
		err = e.review(ctx)
	}
	if err != nil || ctx.Err() != nil {
		e.unfinished(cmp.Or(context.Cause(ctx), err))
	}
	if interrupted() != nil {
		err = nil
	} else if ctx.Err() != nil {
		err = e.saveProved()
	}
	if err == nil && ctx.Err() == nil && !slices.ContainsFunc(e.findings.saved, func(v result.Violation) bool { return !v.Known }) {
		err = e.Runner.Unexplained()
	}
	run := e.sum()
	if run.History == "" && e.recording != nil {
		var failure error
		run.History, failure = e.Output.Folder.SaveHistory("recording", e.recording)
		err = cmp.Or(err, failure)
	}
	return run, err
}
