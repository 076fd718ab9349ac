package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/lockpick/lockpick/internal/result"
)

func reportCommand() *cobra.Command {
	var f outputFlags
	cmd := &cobra.Command{
		Use:     "report DIR...",
		Short:   "Merge saved results, such as those of a search's shards",
		Example: "  lockpick report shard-1 shard-2 shard-3 --out merged",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the output folders to merge")
			}
			var results []result.Result
			for _, dir := range args {
				r, err := result.Load(dir)
				if err != nil {
					return err
				}
				results = append(results, r)
			}
			out, err := f.open(cmd, true)
			if err != nil {
				return err
			}
			merged := result.Merge(results, out.Known)
			if merged.Comparison != nil {
				out.Comparison(merged.Comparison)
				return out.finish(merged)
			}
			for _, run := range merged.Runs {
				out.Run(run)
			}
			return out.finish(merged)
		},
	}
	f.add(cmd, "a new folder under lockpick-out")
	return cmd
}
