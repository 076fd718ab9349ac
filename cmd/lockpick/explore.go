package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/explore"
	"github.com/lockpick/lockpick/internal/report"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/runner"
)

type exploreFlags struct {
	trialFlags
	options       explore.Options
	driver, shard string
}

func exploreCommand(names *catalog.Catalog) *cobra.Command {
	var f exploreFlags
	cmd := &cobra.Command{
		Use:   "explore (RECIPE | --driver COMMAND)",
		Short: "Find a lock's bugs with no scenario: try every fault at every message",
		Example: `  lockpick explore go-zookeeper
  lockpick explore --driver 'python3 driver.py' --known known-findings.txt
  lockpick explore redsync --topology redlock --depth 2 --budget 2m --shard 1/4`,
		RunE: func(cmd *cobra.Command, args []string) error {
			e, err := f.explorer(cmd, names, args)
			if err != nil {
				return err
			}
			out, err := f.open(cmd, true)
			if err != nil {
				return err
			}
			spareTheCollector()
			e.Runner, e.Output = runner.New(out.runnerOptions(&f.trialFlags)), out.Output
			live := report.NewLive(cmd.ErrOrStderr(), func() string { return statusLine(e.Status()) })
			out.progress.SetOutput(live)
			e.Confirmed = func(id string, _ time.Duration) {
				out.progress.Printf("confirmed %s after %.1fs; shrinking it", id, time.Since(out.began).Seconds())
			}
			e.Found = func(v result.Violation) { live.Above(func() { out.Finding(result.Explore, v) }) }
			run, err := e.Run(cmd.Context())
			live.Close()
			if err := errors.Join(err, e.Runner.Close()); err != nil {
				return out.abandon([]result.Run{run}, f.seed, err)
			}
			out.Run(run)
			return out.finish(result.New([]result.Run{run}, f.seed, time.Since(out.began)))
		},
	}
	f.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.driver, "driver", "", "explore the lock in this `COMMAND`")
	flags.IntVar(&f.options.Depth, "depth", 1, "the most faults in one trial; 1 is exhaustive, and more is guided")
	flags.DurationVar(&f.options.Budget, "budget", 0, "end the command after about this long, shrinking included (default: none at depth 1, and 5m below it)")
	flags.BoolVar(&f.options.FailFast, "fail-fast", false, "stop at the first finding that is not known")
	flags.StringVar(&f.shard, "shard", "1/1", "run part `I/N` of the trials; lockpick report merges the parts")
	return cmd
}

func (f *exploreFlags) explorer(cmd *cobra.Command, names *catalog.Catalog, args []string) (_ *explore.Explorer, err error) {
	if len(args) > 1 || (len(args) == 1) == (f.driver != "") {
		return nil, errors.New("name one recipe to explore, or give --driver; lockpick list shows the recipes")
	}
	if err := f.resolve(cmd); err != nil {
		return nil, err
	}
	o := f.options
	o.Settings, o.Backend, o.Seed, o.Parallel = f.settings, f.backend, f.seed, f.parallel
	if o.Shard, err = result.ParseShard(f.shard); err != nil {
		return nil, err
	}
	if o.Recipe, err = recipeOrDriver(cmd.Context(), names, strings.Join(args, ""), f.driver); err != nil {
		return nil, err
	}
	return explore.New(o)
}

func statusLine(s explore.Status) string {
	line := fmt.Sprintf("%d trials done, %d left", s.Done+s.Deeper, s.Planned-s.Done)
	if s.Deeper > 0 {
		line = fmt.Sprintf("%d trials done, %d of them deeper", s.Done+s.Deeper, s.Deeper)
	}
	return fmt.Sprintf("%s; %.0f a second, %d at once; %s; %.0fs",
		line, float64(s.Trials)/s.Elapsed.Seconds(), s.AtOnce, report.Count(s.Findings, "finding"), s.Elapsed.Seconds())
}

// spareTheCollector trades memory, up to a limit, for fewer collections. A search makes garbage fast:
// go-zookeeper alone allocates 1.5 MB for each client.
func spareTheCollector() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(850e6)
	}
}
