package runner

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/measure"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/nemesis"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/workloads"
)

// trial is a job on its cluster, through its attempts.
type trial struct {
	Job
	cluster *store.Cluster
	dir     string
	known   result.Known

	alone     bool // no other trial runs beside this attempt
	attempts  int
	took      time.Duration
	suspected []string
	notes     []string
	header    *history.Header // of the last attempt
	report    checker.Report
	measures  *measure.Measures
}

// attempt runs the scenario once, on resources and clients of its own.
func (t *trial) attempt(ctx context.Context) (err error) {
	t.attempts++
	defer func(began time.Time) { t.took += time.Since(began) }(time.Now())
	life := context.Background()
	if t.Recipe.Process != nil {
		if life, err = t.Recipe.Process.Life(ctx); err != nil {
			return err
		}
	}
	saveLogs := t.markLogs()
	// A server or a driver that has failed explains any other error.
	defer func() { err = errors.Join(cmp.Or(t.cluster.Host.Err(), context.Cause(life), err), saveLogs()) }()

	rec := new(recorder)
	t.report = checker.Report{}
	group, err := workloads.Open(ctx, workloads.Config{Scenario: t.Scenario, Recipe: t.Recipe, Cluster: t.cluster, Seed: t.Seed, Record: rec.record})
	if err != nil {
		return err
	}
	err = t.record(ctx, life, group, rec)
	if group.Close(); err == nil && t.report.Faults == 0 {
		err = group.Hung()
	}
	if err != nil {
		return err
	}
	return group.Sweep(ctx)
}

// record runs an open group, for as long as the servers and the recipe's process live.
func (t *trial) record(ctx, life context.Context, group *workloads.Group, rec *recorder) error {
	file, err := os.Create(filepath.Join(t.dir, result.HistoryFile))
	if err != nil {
		return err
	}
	t.header = &history.Header{
		Version: history.Version, Scenario: t.Scenario.Name, Recipe: t.Recipe.Name,
		Kind: t.Recipe.Kind, Promises: t.Recipe.Promises, Permits: group.Permits(), Lease: group.Lease, Bound: group.Bound, Seed: t.Seed,
		Clients: group.Names(), Generated: t.Scenario.Workload != nil, Suspected: t.suspected,
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(life, func() { stop(context.Cause(life)) })()
	go func() {
		stop(store.Poll(running, 100*time.Millisecond, func() (bool, error) { return false, t.cluster.Host.Err() }))
	}()
	rec.begin(file, t.header, stop)
	faults := nemesis.New(ctx, group)
	defer faults.Stop()
	err = group.Run(running, faults)
	if death := context.Cause(life); errors.Is(death, recipes.ErrPanic) && t.alone && group.Faulted() {
		rec.record(history.Event{Process: history.Runner, Type: history.Info, F: history.Exited, Panic: true, Error: death.Error()})
		rec.record(history.Event{Process: history.Runner, Type: history.Info, F: history.End})
	} else if err == nil && death == nil && t.cluster.Host.Err() == nil {
		rec.record(history.Event{Process: history.Runner, Type: history.Info, F: history.End})
	}
	var recording error
	t.report, recording = rec.finish()
	t.measures = rec.meter.Measures()
	return cmp.Or(recording, file.Close(), err)
}

// markLogs returns a function that saves what the servers and the driver log from now on.
func (t *trial) markLogs() (save func() error) {
	marks := map[string]int64{}
	mark := func(log string) {
		if info, err := os.Stat(log); err == nil {
			marks[log] = info.Size()
		}
	}
	for _, p := range t.cluster.Host.Processes() {
		mark(p.Log)
	}
	if t.Recipe.Process != nil {
		mark(t.Recipe.Process.Log())
	}
	return func() (err error) {
		for log, mark := range marks {
			err = errors.Join(err, copyFrom(log, mark, filepath.Join(t.dir, filepath.Base(log))))
		}
		return err
	}
}

func copyFrom(source string, offset int64, destination string) error {
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close() //nolint:errcheck // It is only read.
	out, err := os.Create(destination)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.NewSectionReader(in, offset, 1<<62))
	return errors.Join(err, out.Close())
}
