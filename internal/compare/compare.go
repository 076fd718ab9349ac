// Package compare runs the same scenarios with several recipes, and measures what each costs.
package compare

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

// Request is what to compare.
type Request struct {
	Recipes   []recipes.Recipe
	Scenarios []scenarios.Scenario
	Chosen    bool                 // the user chose the scenarios, so even one that fits no recipe is shown
	Others    []scenarios.Scenario // the scenarios that the user left out
	Settings  scenarios.Settings
	Backend   store.Backend
	Clients   int // how many contend while speed is measured
	Seed      int64
}

// Plan is a comparison that is ready to run.
type Plan struct {
	Request
	table    result.Comparison
	verdicts [][]task // by recipe
	costs    []task
}

// task is a job, and what to do with its run.
type task struct {
	runner.Job
	take func(result.Run)
}

// New finds every mistake in a request before any server starts.
func New(request Request) (*Plan, error) {
	p := &Plan{Request: request, verdicts: make([][]task, len(request.Recipes))}
	p.table.Recipes = make([]result.Contender, len(p.Recipes))
	for i, r := range p.Recipes {
		p.table.Recipes[i].Recipe = r.Name
		if err := p.planCosts(&p.table.Recipes[i], r); err != nil {
			return nil, err
		}
	}
	var unrun []string
	for _, s := range p.Scenarios {
		if p.Chosen || slices.ContainsFunc(p.Recipes, func(r recipes.Recipe) bool { _, err := p.job(s, r); return err == nil }) {
			p.planRow(s)
		} else {
			unrun = append(unrun, s.Name)
		}
	}
	for _, s := range p.Others {
		unrun = append(unrun, s.Name)
	}
	p.table.Method = p.method()
	p.table.NotTested = []string{"clock skew, disk faults, and delay between servers", "a fault at every message"}
	if len(unrun) > 0 {
		p.table.NotTested = append(p.table.NotTested, "the scenarios "+strings.Join(unrun, ", "))
	}
	return p, nil
}

func (p *Plan) job(s scenarios.Scenario, r recipes.Recipe) (runner.Job, error) {
	job, err := runner.NewJob(s, r, p.Settings)
	if err != nil {
		return job, err
	}
	job.Seed = p.Seed
	err = job.Place(p.Backend)
	return job, err
}

func (p *Plan) planRow(s scenarios.Scenario) {
	row := len(p.table.Scenarios)
	p.table.Scenarios = append(p.table.Scenarios, s.Name)
	for i, r := range p.Recipes {
		column, cell := &p.table.Recipes[i], result.Cell{Scenario: s.Name}
		job, err := p.job(s, r)
		if misfit, ok := errors.AsType[*scenarios.Misfit](err); ok {
			cell.Lacks = misfit.Lacks
		} else {
			p.verdicts[i] = append(p.verdicts[i], task{job, func(run result.Run) { column.Cells[row] = cellOf(run) }})
		}
		column.Cells = append(column.Cells, cell)
	}
}

func cellOf(run result.Run) result.Cell {
	cell := result.Cell{Scenario: run.Scenario, Verdict: run.Verdict, LostUpdates: run.LostUpdates}
	for _, v := range run.Violations {
		if !slices.Contains(cell.Broke, v.Guarantee) {
			cell.Broke = append(cell.Broke, v.Guarantee)
		}
	}
	return cell
}

// Run seeks the verdicts side by side, and then measures the costs one at a time.
func (p *Plan) Run(ctx context.Context, options runner.Options, out runner.Output) (*result.Comparison, []result.Run, error) {
	options.Lanes = 1 // Each recipe has a lane, in which even its load runs beside the others'.
	var mu sync.Mutex
	var runs []result.Run
	var alone []task
	do := func(ctx context.Context, tasks []task, crowded bool) error {
		jobs := make([]runner.Job, len(tasks))
		for i, t := range tasks {
			jobs[i] = t.Job
		}
		_, err := runner.New(options).RunAll(ctx, jobs, out, func(i int, run result.Run) {
			mu.Lock()
			defer mu.Unlock()
			if crowded && run.Verdict == checker.Inconclusive {
				alone = append(alone, tasks[i]) // The other lanes may be to blame.
				return
			}
			tasks[i].take(run)
			runs = append(runs, run)
		})
		return err
	}
	work, working := errgroup.WithContext(ctx)
	if options.Parallel == 1 {
		work.SetLimit(1)
	} else {
		work.SetLimit(runner.DefaultLanes)
	}
	for _, tasks := range p.verdicts {
		work.Go(func() error { return do(working, tasks, true) })
	}
	if err := work.Wait(); err != nil {
		return nil, nil, err
	}
	err := do(ctx, slices.Concat(alone, p.costs), false)
	return &p.table, runs, err
}
