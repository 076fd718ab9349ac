package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/scenarios"
)

const maxRepeat = 10_000

type runFlags struct {
	trialFlags
	recipe, driver string
	repeat         int
}

func runCommand(names *catalog.Catalog) *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run SCENARIO...",
		Short: "Run scenarios: built-in ones by name, or files",
		Example: `  lockpick run ghost-node leader-failover
  lockpick run holder-partition --recipe zk-deaf
  lockpick run ghost-node --driver 'python3 driver.py'
  lockpick run random --seed 7 --repeat 5`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.resolve(cmd); err != nil {
				return err
			}
			jobs, err := f.jobs(cmd.Context(), names, args)
			if err != nil {
				return err
			}
			out, err := f.open(cmd, true)
			if err != nil {
				return err
			}
			runs, err := runner.New(out.runnerOptions(&f.trialFlags)).RunAll(cmd.Context(), jobs, out.Output, func(_ int, run result.Run) { out.Run(run) })
			if err != nil {
				return out.abandon(runs, jobs[0].Seed, err)
			}
			return out.finish(result.New(runs, jobs[0].Seed, time.Since(out.began), interruption(cmd)...))
		},
	}
	f.add(cmd)
	cmd.Flags().StringVar(&f.recipe, "recipe", "", "run this recipe, expecting a pass, instead of those that the scenario lists")
	cmd.Flags().StringVar(&f.driver, "driver", "", "likewise, the lock in this `COMMAND`")
	cmd.MarkFlagsMutuallyExclusive("recipe", "driver")
	cmd.Flags().IntVar(&f.repeat, "repeat", 1, "run each `N` times, with consecutive seeds")
	return cmd
}

// jobs finds every mistake in the request before any server starts.
func (f *runFlags) jobs(ctx context.Context, names *catalog.Catalog, args []string) (jobs []runner.Job, err error) {
	if len(args) == 0 {
		return nil, errors.New("name a scenario to run; lockpick list shows the built-in ones")
	}
	if f.repeat < 1 || f.repeat > maxRepeat {
		return nil, fmt.Errorf("--repeat must be from 1 to %d", maxRepeat)
	}
	if f.driver != "" { // A scenario may name the driver's recipe.
		if _, err := names.Start(ctx, f.driver); err != nil {
			return nil, err
		}
	}
	for _, arg := range args {
		s, err := names.Scenario(arg)
		if err != nil {
			return nil, err
		}
		if f.recipe != "" || f.driver != "" {
			s.Recipes = []scenarios.Expectation{{Recipe: f.recipe, Expect: scenarios.Pass}}
		}
		if len(s.Recipes) == 0 {
			return nil, fmt.Errorf("%s lists no recipes; add some, or use --recipe or --driver", arg)
		}
		seed := f.seed
		if s.Seed != nil && !f.seeded {
			seed = *s.Seed
		}
		for _, e := range s.Recipes {
			recipe, err := recipeOrDriver(ctx, names, e.Recipe, f.driver)
			if err != nil {
				return nil, err
			}
			job, err := runner.NewJob(s, recipe, f.settings)
			if err != nil {
				return nil, fmt.Errorf("%s does not apply: %w", arg, err)
			}
			if err := job.Place(f.backend); err != nil {
				return nil, err
			}
			for i := range f.repeat {
				job.Expect, job.Seed = e.Expect, seed+int64(i)
				jobs = append(jobs, job)
			}
		}
	}
	return jobs, nil
}
