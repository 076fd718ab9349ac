package main

import (
	"cmp"
	"errors"
	"io"
	"log"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockpick/lockpick/internal/report"
	"github.com/lockpick/lockpick/internal/report/page"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/runner"
)

// outputFlags are the flags of every command that reaches a verdict.
type outputFlags struct {
	out, known string
	json       bool
}

func (f *outputFlags) add(cmd *cobra.Command, defaultFolder string) {
	cmd.Flags().StringVar(&f.out, "out", "", "save the result in `DIR` (default: "+defaultFolder+")")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the result as JSON, alone on stdout")
	cmd.Flags().StringVar(&f.known, "known", "", "a `FILE` of accepted findings' ids; only new ones fail")
}

// output is where a command's result goes: results on stdout, progress on stderr.
type output struct {
	*report.Terminal
	progress      *log.Logger
	runner.Output           // with no Folder if nothing is saved
	json          io.Writer // nil unless JSON is wanted
	began         time.Time
}

// open makes the output folder if the user named one, or if the command always saves.
func (f *outputFlags) open(cmd *cobra.Command, alwaysSaves bool) (o *output, err error) {
	o = &output{Terminal: report.NewTerminal(cmd.OutOrStdout()), progress: log.New(cmd.ErrOrStderr(), "· ", 0), began: time.Now()}
	if f.json {
		o.Terminal, o.json = report.NewTerminal(io.Discard), cmd.OutOrStdout()
	}
	if o.Known, err = result.LoadKnown(f.known); err == nil && (alwaysSaves || f.out != "") {
		o.Folder, err = result.NewFolder(f.out)
	}
	return o, err
}

func (o *output) runnerOptions(f *trialFlags) runner.Options {
	return runner.Options{Parallel: f.parallel, Progress: o.progress}
}

// abandon saves what a command had found when it could not go on, and returns why.
func (o *output) abandon(runs []result.Run, seed int64, cause error) error {
	if len(runs) == 0 {
		return cause
	}
	r := result.New(runs, seed, time.Since(o.began), "it could not go on: "+cause.Error())
	return errors.Join(cause, o.save(r))
}

// save writes the result in each of its forms, where it is wanted.
func (o *output) save(r result.Result) error {
	if path := os.Getenv("GITHUB_STEP_SUMMARY"); path != "" {
		if err := report.AppendSummary(path, r); err != nil {
			o.progress.Printf("no summary for GitHub: %v", err) // That must not change the verdict.
		}
	}
	if o.Folder == nil {
		return nil
	}
	return o.Folder.Save(r, result.View{Name: result.JUnitFile, Write: report.JUnit}, result.View{Name: result.HTMLFile, Write: page.Write})
}

// finish saves and prints the result, and returns its exit code.
func (o *output) finish(r result.Result) error {
	r.Fixed, r.Renamed = o.Known.Fixed(r.Runs), o.Known.Renamed(r.Runs)
	unsaved := o.save(r) // The result is printed all the same, since that may be its only copy.
	var dir string
	if o.Folder != nil && unsaved == nil {
		dir = o.Folder.Dir
	}
	if o.Summary(r, dir); o.json != nil {
		if err := r.WriteJSON(o.json); err != nil {
			return err
		}
	}
	return cmp.Or(unsaved, exitCodes[r.Verdict])
}
