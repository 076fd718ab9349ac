package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lockpick/lockpick/internal/catalog"
)

func doctorCommand(_ *catalog.Catalog) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what is installed, and the command that installs the rest",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (verdict error) {
			for _, s := range catalog.Stores {
				state := "ok"
				found, err := s.Find()
				if err != nil {
					state, found, verdict = "missing", err.Error(), exitCode(couldNotRun)
				}
				if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%-8s %-10s %s\n", state, s.Name, found); err != nil {
					return err
				}
			}
			return verdict
		},
	}
}
