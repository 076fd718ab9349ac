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
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/nemesis"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/workloads"
)

// trial is a job on its cluster, through its attempts.
type trial struct {
	Attempt
	Outcome // of the last attempt
	cluster *store.Cluster
	dir     string // where it is saved; empty keeps it in memory
	seat    *nemesis.Seat
	life    context.Context // of the driver's process in the last attempt

	attempts int
	took     time.Duration
}

// attempt runs the scenario once, on resources and clients of its own. The recipe is the job's, but may
// be in another process.
func (t *trial) attempt(ctx context.Context, recipe recipes.Recipe) (err error) {
	t.attempts++
	defer func(began time.Time) { t.took += time.Since(began) }(time.Now())
	t.Report, t.Exited, t.Hung = checker.Report{}, false, false
	life := context.Background()
	if recipe.Process != nil {
		if life, err = recipe.Process.Life(ctx); err != nil {
			return err
		}
	}
	t.life = life
	saveLogs := t.markLogs(recipe.Process)
	defer func() {
		death := context.Cause(life)
		if t.Exited { // That is its finding.
			err, death = nil, nil
		}
		// A server or a driver that has failed explains any other error.
		err = errors.Join(cmp.Or(t.cluster.Host.Err(), death, err), saveLogs())
	}()

	rec := new(recorder)
	config := workloads.Config{Scenario: t.Scenario, Recipe: recipe, Cluster: t.cluster, Seed: t.Seed, Clock: rec.clock, Checks: t.checks}
	config.Record = func(e history.Event) {
		if life.Err() == nil { // The errors that a driver's death causes say nothing of the lock.
			rec.record(e)
		}
	}
	if t.dir == "" {
		config.Trace = rec.sight
	}
	opened := t.admit(ctx)
	opening, stop := t.whileAlive(ctx, life)
	defer stop(nil)
	group, err := workloads.Open(opening, config)
	opened()
	if err != nil {
		return err
	}
	if t.seat != nil && t.InStep {
		t.seat.Gather(ctx)
	}
	err = t.record(ctx, life, group, rec)
	group.Close()
	if hung := group.Hung(); errors.Is(hung, recipes.ErrHung) {
		t.Hung = true
	} else if err == nil && t.Report.Faults == 0 && !t.Report.Starved {
		err = hung
	}
	// The servers outlive a trial whose driver has died, and a cohort's member that is cut short.
	if err != nil && t.seat == nil && life.Err() == nil {
		return err
	}
	return cmp.Or(err, group.Sweep(t.cluster.Host.Life()))
}

// whileAlive returns a context that also ends when the servers or the recipe's process fail.
func (t *trial) whileAlive(ctx, life context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, stop := context.WithCancelCause(ctx)
	for _, life := range []context.Context{life, t.cluster.Host.Life()} {
		detach := context.AfterFunc(life, func() { stop(context.Cause(life)) })
		context.AfterFunc(ctx, func() { detach() })
	}
	return ctx, stop
}

// record runs an open group, for as long as the servers and the recipe's process live.
func (t *trial) record(ctx, life context.Context, group *workloads.Group, rec *recorder) (err error) {
	var file *os.File
	if t.dir != "" {
		if file, err = os.Create(filepath.Join(t.dir, result.HistoryFile)); err != nil {
			return err
		}
		defer func() { err = cmp.Or(file.Close(), err) }()
	}
	t.Header = &history.Header{
		Version: history.Version, Scenario: t.Scenario.Name, Recipe: t.Recipe.Name,
		Kind: t.Recipe.Kind, Promises: t.Recipe.Promises, Lacks: t.Recipe.Lacks, Witnessed: true,
		Permits: group.Permits(), Lease: group.Lease, Bound: group.Bound, Seed: t.Seed,
		Expiring: t.Store.Expiring, Clients: group.Names(), Generated: t.Scenario.Workload != nil, Suspected: t.Suspected,
	}
	running, stop := t.whileAlive(ctx, life)
	defer stop(nil)
	rec.begin(file, t.Header, stop)
	faults := nemesis.New(ctx, group, t.seat)
	defer faults.Stop()
	if err = group.Run(running, faults); err == nil {
		group.Close() // That may hang too, or kill a driver.
	}
	if death := context.Cause(life); errors.Is(death, recipes.ErrPanic) && t.OwnDriver && (group.Faulted() || group.Worked()) {
		t.Exited = true
		rec.record(history.Event{Process: history.Runner, Type: history.Info, F: history.Exited, Panic: true, Error: death.Error()})
		rec.record(history.Event{Process: history.Runner, Type: history.Info, F: history.End})
	} else if err == nil && death == nil && t.cluster.Host.Err() == nil {
		rec.record(history.Event{Process: history.Runner, Type: history.Info, F: history.End})
	}
	var recording error
	t.Report, recording = rec.finish()
	t.Began, t.Measures, t.Events, t.Trace = rec.began, rec.meter.Measures(), rec.events, rec.trace
	return cmp.Or(recording, err)
}

// markLogs returns a function that saves what the servers and the driver log from now on.
func (t *trial) markLogs(driver recipes.Process) (save func() error) {
	if t.dir == "" {
		return func() error { return nil }
	}
	marks := map[string]int64{}
	mark := func(log string) {
		if info, err := os.Stat(log); err == nil {
			marks[log] = info.Size()
		}
	}
	for _, p := range t.cluster.Host.Processes() {
		mark(p.Log)
	}
	if driver != nil {
		mark(driver.Log())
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
