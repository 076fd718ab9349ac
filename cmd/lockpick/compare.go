package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/compare"
	"github.com/lockpick/lockpick/internal/report"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/scenarios"
)

type compareFlags struct {
	trialFlags
	scenarios, drivers []string
	clients            int
	markdown           bool
}

func compareCommand(names *catalog.Catalog) *cobra.Command {
	var f compareFlags
	cmd := &cobra.Command{
		Use:   "compare RECIPE...",
		Short: "Put recipes through the same scenarios, and measure what each costs",
		Example: `  lockpick compare zk-fair zk-herd go-zookeeper redis redis-wait redsync
  lockpick compare zk-fair redis --scenario zk-vs-redis --clients 50 --rtt 2ms --markdown`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.resolve(cmd); err != nil {
				return err
			}
			plan, err := f.plan(cmd.Context(), names, args)
			if err != nil {
				return err
			}
			out, err := f.open(cmd, true)
			if err != nil {
				return err
			}
			table, runs, err := plan.Run(cmd.Context(), out.runnerOptions(&f.trialFlags), out.Output)
			if err != nil {
				return err
			}
			r := result.New(nil, f.seed, time.Since(out.began), interruption(cmd)...)
			r.Runs, r.Comparison = append(r.Runs, runs...), table
			if !f.markdown {
				out.Comparison(table)
				return out.finish(r)
			}
			out.Terminal = report.NewTerminal(cmd.ErrOrStderr())
			if _, err := io.WriteString(cmd.OutOrStdout(), report.ComparisonMarkdown(table)); err != nil {
				return err
			}
			return out.finish(r)
		},
	}
	f.add(cmd)
	cmd.Flags().StringArrayVar(&f.scenarios, "scenario", nil, "a built-in `NAME` or a file; may be repeated (default: every built-in one that applies)")
	cmd.Flags().StringArrayVar(&f.drivers, "driver", nil, "also compare the lock in this `COMMAND`; may be repeated")
	cmd.Flags().IntVar(&f.clients, "clients", 5, "how many clients contend while speed is measured")
	cmd.Flags().BoolVar(&f.markdown, "markdown", false, "print the table as Markdown")
	cmd.MarkFlagsMutuallyExclusive("markdown", "json")
	return cmd
}

func (f *compareFlags) plan(ctx context.Context, names *catalog.Catalog, args []string) (*compare.Plan, error) {
	if f.clients < 1 || f.clients > scenarios.MaxClients {
		return nil, fmt.Errorf("--clients must be from 1 to %d", scenarios.MaxClients)
	}
	request := compare.Request{Chosen: len(f.scenarios) > 0, Settings: f.settings, Backend: f.backend, Clients: f.clients, Seed: f.seed}
	for i, name := range slices.Concat(args, f.drivers) {
		find := names.Recipe
		if i >= len(args) {
			find = names.Driver
		}
		recipe, err := find(ctx, name)
		if err != nil {
			return nil, err
		}
		request.Recipes = append(request.Recipes, recipe)
	}
	if len(request.Recipes) == 0 {
		return nil, errors.New("name the recipes to compare; lockpick list shows them")
	}
	for i, name := range slices.Concat(f.scenarios, scenarios.Builtin()) {
		s, err := names.Scenario(name)
		switch {
		case err != nil:
			return nil, err
		case i < len(f.scenarios) || !request.Chosen:
			request.Scenarios = append(request.Scenarios, s)
		case !slices.ContainsFunc(request.Scenarios, func(chosen scenarios.Scenario) bool { return chosen.Name == s.Name }):
			request.Others = append(request.Others, s)
		}
	}
	return compare.New(request)
}
