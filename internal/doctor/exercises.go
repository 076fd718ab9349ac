package doctor

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

func (e *exam) exercises() []exercise {
	switch e.recipe.Kind {
	case recipes.Counter:
		return e.counterExercises()
	case recipes.Registry:
		return e.registryExercises()
	}
	return e.lockExercises()
}

// proxied fails a call of the first client that succeeds with no message through its proxies.
func (e *exam) proxied(call func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		var heard atomic.Bool
		defer e.lines[0].Observe(func(m *network.Message) {
			if m.Kind == network.Reply && !m.Routine {
				heard.Store(true)
			}
		})()
		if err := call(ctx); err != nil || heard.Load() {
			return err
		}
		return errors.New(`no message reached the servers; connect each client to the "servers" of its own open`)
	}
}

func (e *exam) lockExercises() []exercise {
	const a, b, brief = 0, 1, 200 * time.Millisecond
	lock := func(i int) recipes.Lock { return e.clients[i].(recipes.Lock) }
	acquire := func(i int, timeout time.Duration, want bool) func(context.Context) error {
		return func(ctx context.Context) error {
			grant, err := lock(i).Acquire(ctx, recipes.Write, timeout)
			return expect(want)(grant.Held, err)
		}
	}
	holds := func(ctx context.Context) error { return expect(true)(lock(a).Check(ctx, recipes.Write)) }
	release := func(i int) func(context.Context) error {
		return func(ctx context.Context) error { return lock(i).Release(ctx, recipes.Write) }
	}
	waited := make(chan error, 1)
	noTimeout := !e.recipe.Has(recipes.Timeout)
	return []exercise{
		{name: "acquire is granted a free lock", do: e.proxied(acquire(a, patience, true))},
		{name: "check says yes for the holder", do: holds},
		{name: "a holder can acquire again", skip: !e.recipe.Makes(recipes.Reentrant) || e.recipe.Kind == recipes.Election, do: func(ctx context.Context) error {
			return errors.Join(acquire(a, brief, true)(ctx), release(a)(ctx), holds(ctx))
		}},
		{name: `a try of a held lock answers false (or hello "lacks" "timeout")`, skip: noTimeout, do: acquire(b, 0, false)},
		{name: "an acquire that runs out of time answers false", skip: noTimeout, do: acquire(b, brief, false)},
		{name: "check is answered while an acquire blocks", do: func(ctx context.Context) error {
			go func() { waited <- acquire(b, 2*patience, true)(context.WithoutCancel(ctx)) }()
			select {
			case err := <-waited:
				return errors.Join(errors.New("the second client's acquire returned while the first held"), err)
			case <-time.After(brief):
				return errors.Join(holds(ctx), expect(false)(lock(b).Check(ctx, recipes.Write)))
			}
		}},
		{name: "release hands the lock to the waiter", do: func(ctx context.Context) error {
			if err := release(a)(ctx); err != nil {
				return err
			}
			return errors.Join(<-waited, release(b)(ctx))
		}},
		{name: `a handle can acquire again (or hello "lacks" "reuse")`, skip: !e.recipe.Has(recipes.Reuse), do: func(ctx context.Context) error {
			return errors.Join(acquire(a, patience, true)(ctx), holds(ctx), release(a)(ctx))
		}},
	}
}

func (e *exam) counterExercises() []exercise {
	counter := func(i int) recipes.CounterClient { return e.clients[i].(recipes.CounterClient) }
	return []exercise{
		{name: "add returns the new value", do: e.proxied(func(ctx context.Context) error {
			value, _, err := counter(0).Add(ctx)
			return expect[int64](1)(value, err)
		})},
		{name: "get sees another client's add", do: func(ctx context.Context) error { return expect[int64](1)(counter(1).Get(ctx)) }},
	}
}

func (e *exam) registryExercises() []exercise {
	registry := func(i int) recipes.RegistryClient { return e.clients[i].(recipes.RegistryClient) }
	lists := func(want ...string) func(context.Context) error {
		return func(ctx context.Context) error {
			return wait.Until(ctx, 20*time.Millisecond, func() (bool, error) {
				ids, err := registry(1).List(ctx)
				return slices.Equal(ids, want), err
			})
		}
	}
	return []exercise{
		{name: "register is answered", do: e.proxied(func(ctx context.Context) error { return registry(0).Register(ctx) })},
		{name: `list comes to show the "instance"`, do: lists("a")},
		{name: "unregister is answered", do: func(ctx context.Context) error { return registry(0).Unregister(ctx) }},
		{name: "list comes to be empty", do: lists()},
	}
}
