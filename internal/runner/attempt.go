package runner

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/measure"
	"github.com/lockpick/lockpick/nemesis"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/workloads"
)

// capacity is the room that trials share. One that may run in a crowd of n takes an nth of it.
const capacity = 1 << 20

// Fewer is the crowd in which to repeat a trial that its own has disturbed.
func Fewer(crowd int) int { return max(1, crowd/8) }

// Attempt is one go at a job.
type Attempt struct {
	Job
	Suspected []string // the guarantees that earlier attempts seemed to break
	// Admit, if set, is called before the clients connect, and what it returns once they have.
	Admit func(context.Context) (opened func())
	// Distance is how long it takes from setting its fault on servers to that fault's message.
	Distance time.Duration
	// InStep says that all of its cohort have the same steps up to that fault.
	InStep bool
	// OwnDriver gives it a process of the recipe's driver to itself, as one that kills or hangs a driver needs.
	OwnDriver bool
}

func (a Attempt) admit(ctx context.Context) (opened func()) {
	if a.Admit == nil {
		return func() {}
	}
	return a.Admit(ctx)
}

// Outcome is what one attempt showed.
type Outcome struct {
	Header   *history.Header
	Began    time.Time // the zero of its history's times
	Report   checker.Report
	Measures *measure.Measures
	Exited   bool          // it killed the driver
	Hung     bool          // it left a request to the driver unanswered
	Early    time.Duration // how much too soon it reached its message, if that left it out of its cohort
	Waited   time.Duration // for its cohort, at the step of its fault
	Died     bool          // the driver that it shared died or hung, so it must run again with its own
	// An attempt that is not saved keeps its events, and what passed on the wire.
	Events []history.Event
	Trace  []Sighting
}

// Sighting is a step or a message, and its time in the history.
type Sighting struct {
	workloads.Sighting
	Time time.Duration
}

// Try makes one attempt in memory, in a crowd of at most so many trials.
func (r *Runner) Try(ctx context.Context, a Attempt, crowd int) (Outcome, error) {
	t := &trial{Attempt: a}
	err := r.try(ctx, t, crowd)
	return t.Outcome, err
}

// try makes one attempt. If the driver that it shares dies or hangs, it makes another with its own.
func (r *Runner) try(ctx context.Context, t *trial, crowd int) (err error) {
	giveBack := func() {}
	if t.need() != sharing {
		t.cluster, giveBack, err = r.borrow(ctx, t.Job, true)
	} else {
		t.cluster, err = r.cluster(ctx, t.Job)
	}
	if err != nil {
		return err
	}
	defer giveBack()

	t.OwnDriver = r.NeedsOwnDriver(t.Attempt)
	err = r.tryOnce(ctx, t, crowd)
	if shared := t.life; r.drivers.failedShared(t, err) {
		wasHung := t.Hung || errors.Is(err, recipes.ErrHung)
		t.OwnDriver = true
		if err = r.tryOnce(ctx, t, crowd); wasHung && !t.Hung && ctx.Err() == nil {
			r.drivers.abandon(shared, t.Recipe) // Another trial has left it unable to answer.
		}
	}
	return err
}

func (r *Runner) tryOnce(ctx context.Context, t *trial, crowd int) error {
	if t.OwnDriver {
		if err := r.drivers.room.Acquire(ctx, 1); err != nil {
			return err
		}
		defer r.drivers.room.Release(1)
	}
	share := int64(capacity / crowd)
	if err := r.room.Acquire(ctx, share); err != nil {
		return err
	}
	defer r.room.Release(share)
	if t.dir != "" && t.need() != sharing {
		r.Progress.Printf("running %s with %s", t.Scenario.Name, t.Recipe.Name)
	}
	return r.drivers.attempt(ctx, t)
}

// TryTogether makes attempts that have the same one fault on servers, which strikes once for all.
// They have servers of their own, so other trials go on meanwhile, if the crowd may be that large.
// Either all have drivers of their own, and are at most MostDrivers, or none has.
// Those that the fault did not strike, or whose driver died, have no Header.
func (r *Runner) TryTogether(ctx context.Context, attempts []Attempt, crowd int) ([]Outcome, error) {
	// A search cannot stand still for servers to start, and slows down by itself.
	cluster, giveBack, err := r.borrow(ctx, attempts[0].Job, false)
	if err != nil {
		return nil, err
	}
	defer giveBack()
	if attempts[0].OwnDriver {
		if err := r.drivers.room.Acquire(ctx, int64(len(attempts))); err != nil {
			return nil, err
		}
		defer r.drivers.room.Release(int64(len(attempts)))
	}
	share := int64(min(capacity, capacity/crowd*len(attempts)))
	if err := r.room.Acquire(ctx, share); err != nil {
		return nil, err
	}
	defer r.room.Release(share)
	distances := make([]time.Duration, len(attempts))
	for i, a := range attempts {
		distances[i] = a.Distance
	}
	outcomes, errs := make([]Outcome, len(attempts)), make([]error, len(attempts))
	var members sync.WaitGroup
	for i, seat := range nemesis.NewCohort(distances) {
		members.Go(func() {
			defer seat.Leave()
			ctx, stop := seat.Attend(ctx)
			defer stop()
			t := &trial{Attempt: attempts[i], cluster: cluster, seat: seat}
			switch err := r.drivers.attempt(ctx, t); {
			case r.drivers.failedShared(t, err):
				outcomes[i].Died = true
			case err == nil && seat.Parked():
				outcomes[i] = t.Outcome
				outcomes[i].Waited = seat.Waited()
			case ctx.Err() == nil:
				errs[i] = err
			}
			outcomes[i].Early = seat.Early()
		})
	}
	members.Wait()
	return outcomes, cmp.Or(append(errs, cluster.Host.Err(), context.Cause(ctx))...)
}
