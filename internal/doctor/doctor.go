// Package doctor walks a new driver through the protocol, with no faults, and says what is wrong.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lockpick/lockpick/drivers"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
	"github.com/lockpick/lockpick/workloads"
)

// patience is how long any one exercise may take.
const patience = 15 * time.Second

// exercise is one thing that a driver must do.
type exercise struct {
	name string
	skip bool
	do   func(ctx context.Context) error
}

// exam is two clients of a driver on one resource.
type exam struct {
	recipe  recipes.Recipe
	cluster *store.Cluster
	job     runner.Job
	lines   []*store.Line
	clients []recipes.Client
}

// Examine calls passed for each exercise, up to the first that fails, whose error it returns.
func Examine(ctx context.Context, d *drivers.Driver, passed func(name string)) (err error) {
	e := &exam{recipe: d.Recipe}
	passed(fmt.Sprintf("hello: %s is a %s on %s, and promises %v", e.recipe.Name, e.recipe.Kind, e.recipe.Store, e.recipe.Promises))
	if e.job, err = runner.NewJob(scenarios.Scenario{}, e.recipe, scenarios.Settings{}); err != nil {
		return err
	}
	if err := e.job.Place(store.Backend{}); err != nil {
		return err
	}
	if e.cluster, err = e.job.Store.Open(ctx, store.Spec{Topology: e.job.Scenario.Topology}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.cluster.Close()) }()
	life, err := d.Life(ctx)
	if err != nil {
		return err
	}
	for _, x := range slices.Concat(
		[]exercise{{name: "open connects two clients", do: e.open}},
		e.exercises(),
		[]exercise{{name: "close is answered", do: func(context.Context) error { return errors.Join(e.clients[0].Close(), e.clients[1].Close()) }}},
	) {
		if x.skip {
			continue
		}
		if err := attempt(ctx, x); err != nil {
			return fmt.Errorf("%s: %w", x.name, cmp.Or(context.Cause(life), err))
		}
		passed(x.name)
	}
	if exited, err := d.Hangup(); err != nil || !exited {
		return cmp.Or(err, errors.New("it exits when stdin closes: it was still running, and had to be killed"))
	}
	passed("it exits when stdin closes")
	return nil
}

func attempt(ctx context.Context, x exercise) error {
	ctx, cancel := context.WithTimeoutCause(ctx, patience,
		fmt.Errorf("no reply within %s; flush stdout after each line, and answer each request on a thread of its own", patience))
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- x.do(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (e *exam) open(ctx context.Context) error {
	resource := e.cluster.Resource()
	if e.recipe.NeedsResource {
		if err := e.cluster.Create(ctx, resource); err != nil {
			return err
		}
	}
	for _, name := range []string{"a", "b"} {
		line, err := e.cluster.Line(resource)
		if err != nil {
			return err
		}
		client, err := e.recipe.Connect(ctx, workloads.ConfigFor(e.job.Scenario, e.recipe, e.cluster, line, resource, name, len(e.clients)))
		if err != nil {
			return err
		}
		e.lines, e.clients = append(e.lines, line), append(e.clients, client)
	}
	return nil
}

// expect turns a call's answer into an error unless it is the one wanted.
func expect[T comparable](want T) func(T, error) error {
	return func(got T, err error) error {
		if err == nil && got != want {
			return fmt.Errorf("the answer was %v, and should be %v", got, want)
		}
		return err
	}
}
