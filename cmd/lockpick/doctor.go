package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/lockpick/lockpick/drivers"
	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/doctor"
	"github.com/lockpick/lockpick/internal/host/container"
)

func doctorCommand(names *catalog.Catalog) *cobra.Command {
	var driver string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what is installed and how to install the rest, or what is wrong with a driver",
		Long: `Say what is installed and how to install the rest; the exit code is 3 with neither a store nor Docker.
With --driver, walk that driver through the protocol on real servers instead.`,
		Example: "  lockpick doctor\n  lockpick doctor --driver 'python3 driver.py'",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if driver == "" {
				return survey(cmd.OutOrStdout())
			}
			interruptible(cmd)
			return examine(cmd.Context(), cmd.OutOrStdout(), names, driver)
		},
	}
	cmd.Flags().StringVar(&driver, "driver", "", "the `COMMAND` that starts the driver")
	return cmd
}

func diagnose(w io.Writer, state, text string) {
	_, _ = fmt.Fprintf(w, "%-8s %s\n", state, text) // With the output gone there is no one to tell.
}

func survey(w io.Writer) error {
	look := func(name string, find func() (string, error)) bool {
		found, err := find()
		if err != nil {
			diagnose(w, "missing", fmt.Sprintf("%-10s %s", name, err))
		} else {
			diagnose(w, "ok", fmt.Sprintf("%-10s %s", name, found))
		}
		return err == nil
	}
	var verdict error = exitCode(couldNotRun)
	for _, s := range catalog.Stores {
		if look(s.Name, s.Find) {
			verdict = nil
		}
	}
	if look("docker", container.Find) {
		verdict = nil
	}
	for _, family := range drivers.Families {
		look(family.Name, family.Find)
	}
	return verdict
}

func examine(ctx context.Context, w io.Writer, names *catalog.Catalog, command string) error {
	d, err := names.Start(ctx, command)
	if err == nil {
		err = doctor.Examine(ctx, d, func(name string) { diagnose(w, "ok", name) })
	}
	if err != nil {
		diagnose(w, "wrong", err.Error())
		return exitCode(couldNotRun)
	}
	return nil
}
