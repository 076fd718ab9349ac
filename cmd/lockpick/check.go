package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/result"
)

func checkCommand() *cobra.Command {
	var f outputFlags
	var options checker.Options
	cmd := &cobra.Command{
		Use:     "check HISTORY",
		Short:   "Judge a saved history: ours, or Jepsen's",
		Example: "  lockpick check lockpick-out/20270102-093000/ghost-node-zk-fair/history.jsonl\n  lockpick check --strict history.edn",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one history file to check")
			}
			if cmd.Flags().Changed("permits") && options.Permits < 1 {
				return errors.New("--permits must be at least 1")
			}
			out, err := f.open(cmd, false)
			if err != nil {
				return err
			}
			report, header, err := checker.File(args[0], options)
			if err != nil {
				return err
			}
			run := result.NewRun(header, report, args[0], out.Known)
			out.Run(run)
			return out.finish(result.New([]result.Run{run}, run.Seed, time.Since(out.began)))
		},
	}
	f.add(cmd, "nowhere")
	cmd.Flags().BoolVar(&options.Strict, "strict", false, "the lock never expires: only a release frees it, as in Knossos's mutex")
	cmd.Flags().IntVar(&options.Permits, "permits", 0, "how many may hold at once (default: the history's, or 1)")
	return cmd
}
