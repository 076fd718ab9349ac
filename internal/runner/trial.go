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
	"github.com/lockpick/lockpick/workloads"
)

// trial is a job on its cluster, through its attempts.
type trial struct {
	Job
	cluster *store.Cluster
	dir     string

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
	saveLogs := t.markLogs()
	// A server that died by itself explains any other error, and voids any verdict.
	defer func() { err = errors.Join(cmp.Or(t.cluster.Host.Err(), err), saveLogs()) }()

	rec := new(recorder)
	group, err := workloads.Open(ctx, workloads.Config{Scenario: t.Scenario, Recipe: t.Recipe, Cluster: t.cluster, Seed: t.Seed, Record: rec.record})
	if err != nil {
		return err
	}
	defer func() {
		if group.Close(); err == nil {
			err = group.Sweep(ctx)
		}
	}()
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
	rec.begin(file, t.header, stop)
	go func() {
		stop(store.Poll(running, 100*time.Millisecond, func() (bool, error) { return false, t.cluster.Host.Err() }))
	}()
	faults := nemesis.New(running, group)
	defer faults.Stop()
	if err = group.Run(running, faults); err == nil && t.cluster.Host.Err() == nil {
		rec.record(history.Event{Process: history.Runner, Type: history.Info, F: history.End})
	}
	var recording error
	t.report, recording = rec.finish()
	t.measures = rec.meter.Measures()
	return cmp.Or(recording, file.Close(), err)
}

// markLogs returns a function that saves what the servers log from now on.
func (t *trial) markLogs() (save func() error) {
	marks := map[string]int64{}
	for _, p := range t.cluster.Host.Processes() {
		if info, err := os.Stat(p.Log); err == nil {
			marks[p.Log] = info.Size()
		}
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
