package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/lockpick/lockpick/recipes"
)

const (
	// MostDrivers is how many trials may have a process of their driver to themselves at once.
	MostDrivers = 32
	// startingDrivers is how many of those start at once. A JVM takes all of a core to do that.
	startingDrivers = 2
	// mostDeaths is how often a shared driver may die before every trial gets its own.
	mostDeaths = 2
)

// drivers keeps one trial's harm to a driver from the others. Trials share one process until that dies
// or hangs. Each that it hosted then runs again in a process of its own, where the culprit shows.
type drivers struct {
	room     *semaphore.Weighted
	starting *semaphore.Weighted

	mu     sync.Mutex
	deaths map[string]*deaths // by recipe
}

// deaths are those of a recipe's shared process.
type deaths struct {
	lives     map[context.Context]bool
	first     error
	explained bool
}

func newDrivers() *drivers {
	return &drivers{room: semaphore.NewWeighted(MostDrivers), starting: semaphore.NewWeighted(startingDrivers), deaths: map[string]*deaths{}}
}

func (d *drivers) update(r recipes.Recipe, change func(*deaths)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.deaths[r.Name] == nil {
		d.deaths[r.Name] = &deaths{lives: map[context.Context]bool{}}
	}
	change(d.deaths[r.Name])
}

// NeedsOwnDriver reports whether an attempt is to have a process of its driver to itself.
func (r *Runner) NeedsOwnDriver(a Attempt) (own bool) {
	if a.Recipe.Process != nil {
		r.drivers.update(a.Recipe, func(d *deaths) { own = a.OwnDriver || len(d.lives) >= mostDeaths })
	}
	return own
}

// attempt makes one attempt, in a new process if the trial is to have its own.
func (d *drivers) attempt(ctx context.Context, t *trial) (err error) {
	if !t.OwnDriver {
		return t.attempt(ctx, t.Recipe)
	}
	if err := d.starting.Acquire(ctx, 1); err != nil {
		return err
	}
	fork, err := t.Recipe.Process.Fork(ctx)
	d.starting.Release(1)
	if err != nil {
		return err
	}
	recipe := t.Recipe
	recipe.Open, recipe.Process = fork.Open, fork
	err = t.attempt(ctx, recipe)
	if t.Exited || t.Hung {
		d.update(recipe, func(d *deaths) { d.explained = true })
	}
	return cmp.Or(err, fork.Close())
}

// failedShared reports whether an attempt shared a process that died or hung.
func (d *drivers) failedShared(t *trial, err error) bool {
	if t.Recipe.Process == nil || t.OwnDriver {
		return false
	}
	died := errors.Is(err, recipes.ErrPanic)
	if died {
		d.update(t.Recipe, func(d *deaths) { d.lives[t.life], d.first = true, cmp.Or(d.first, err) })
	}
	return died || t.Hung || errors.Is(err, recipes.ErrHung)
}

// abandon ends a shared process that has stopped answering. The trials that it hosts run again.
func (d *drivers) abandon(life context.Context, r recipes.Recipe) {
	r.Process.Abandon(life)
	d.update(r, func(d *deaths) { d.first = cmp.Or(d.first, context.Cause(life)) })
}

// Unexplained reports a driver that died or hung with no culprit. It has not passed, and no trial is to blame.
func (r *Runner) Unexplained() error {
	r.drivers.mu.Lock()
	defer r.drivers.mu.Unlock()
	for recipe, d := range r.drivers.deaths {
		if d.first != nil && !d.explained {
			return fmt.Errorf("%s failed under several trials at once, and under none of them alone: %w", recipe, d.first)
		}
	}
	return nil
}
