package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

const maxParallel = 1000

// trialFlags are the flags of every command that starts servers.
type trialFlags struct {
	outputFlags
	settings    scenarios.Settings
	set         []string
	backendName string
	images      []string
	backend     store.Backend
	parallel    int
	seed        int64
	seeded      bool // the user gave the seed
}

func (f *trialFlags) add(cmd *cobra.Command) {
	f.outputFlags.add(cmd, "a new folder under lockpick-out")
	flags := cmd.Flags()
	flags.Int64Var(&f.seed, "seed", 0, "seed of generated load and faults (default: the scenario's, or a random one)")
	flags.IntVar(&f.parallel, "parallel", 0, fmt.Sprintf("most trials at once (default: %d, or what a search finds the machine can bear)", runner.DefaultParallel))
	flags.StringVar(&f.backendName, "backend", store.Auto, "how servers run: process, docker, or auto for installed servers and else Docker")
	flags.StringArrayVar(&f.images, "image", nil, "run the servers in this Docker `IMAGE`, such as zookeeper:3.9; or STORE=IMAGE, which may be repeated")
	flags.DurationVar(&f.settings.Lease, "lease", 0, "the session timeout, or the key's time to live (default: the scenario's, or the recipe's)")
	flags.DurationVar(&f.settings.Bound, "bound", 0, "how long recovery may take after the last heal (default: two leases and 2s)")
	flags.DurationVar(&f.settings.RTT, "rtt", 0, "time added to every round trip of a client")
	flags.StringVar(&f.settings.Topology, "topology", "", "how Redis servers are arranged: single, sentinel or redlock")
	flags.StringArrayVar(&f.set, "set", nil, "a server setting, as `KEY=VALUE`; may be repeated")
}

// resolve readies the command: it checks the flags, and puts names in their proper spelling.
func (f *trialFlags) resolve(cmd *cobra.Command) (err error) {
	interruptible(cmd)
	if f.seeded = cmd.Flags().Changed("seed"); !f.seeded {
		f.seed = scenarios.NewSeed()
	}
	if cmd.Flags().Changed("parallel") && (f.parallel < 1 || f.parallel > maxParallel) {
		return fmt.Errorf("--parallel must be from 1 to %d", maxParallel)
	}
	if f.backend, err = store.NewBackend(f.backendName, f.images, catalog.Stores); err != nil {
		return err
	}
	f.settings.Set = map[string]string{}
	for _, pair := range f.set {
		key, value, found := strings.Cut(pair, "=")
		if !found {
			return fmt.Errorf("--set takes KEY=VALUE, not %q", pair)
		}
		f.settings.Set[key] = value
	}
	if f.settings, err = catalog.Settings(f.settings); err != nil {
		return fmt.Errorf("--%w", err)
	}
	return nil
}

// recipeOrDriver takes the driver if there is one.
func recipeOrDriver(ctx context.Context, names *catalog.Catalog, name, driver string) (recipes.Recipe, error) {
	if driver != "" {
		return names.Driver(ctx, driver)
	}
	return names.Recipe(ctx, name)
}
