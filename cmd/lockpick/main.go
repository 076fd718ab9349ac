// Command lockpick finds safety bugs in distributed locks.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/recipes/adapters"
)

// exitCode is the error with which a command that has printed its result sets the exit code.
type exitCode int

func (e exitCode) Error() string { return fmt.Sprint("exit ", int(e)) }

const couldNotRun = 3

// version is set by the linker in a release; other builds have the one that Go records.
var version string

var exitCodes = map[checker.Verdict]error{checker.Pass: nil, checker.Fail: exitCode(1), checker.Inconclusive: exitCode(2)}

func main() {
	names := catalog.New(adapters.Recipes()...)
	err := root(names).Execute()
	if closing := names.Close(); closing != nil {
		fmt.Fprintln(os.Stderr, "lockpick:", closing)
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		os.Exit(int(code))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "lockpick:", err)
		os.Exit(couldNotRun)
	}
}

func root(names *catalog.Catalog) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lockpick",
		Short: "Find safety bugs in distributed locks",
		Long: `lockpick starts real servers, drives clients through a lock, injects faults, and judges the history.

Exit codes: 0 every run ended as expected, 1 a violation (or an expected one that did not happen),
2 inconclusive, 3 could not run.`,
		Example: `  lockpick run ghost-node
  lockpick explore go-zookeeper
  lockpick completion bash > lockpick.bash`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		cmd.Version = cmp.Or(version, build.Main.Version, "(devel)")
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	cmd.AddCommand(exploreCommand(names), runCommand(names), compareCommand(names), checkCommand(), reportCommand(), listCommand(names), doctorCommand(names))
	addCompletions(cmd, names)
	return cmd
}

// interruptible has the first signal end the command's context, so that it can save what it has.
// A second ends the program at once; the servers still go with it.
func interruptible(cmd *cobra.Command) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	cmd.SetContext(ctx)
}

// interruption is the doubt that a signal casts on a result.
func interruption(cmd *cobra.Command) []string {
	if cmd.Context().Err() != nil {
		return []string{"interrupted"}
	}
	return nil
}
