package workloads

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

// encore is how many more rounds the load makes once all is healed, to show that work goes on.
const encore = 20

// worker is a client under generated load, with its own seeded choices.
type worker struct {
	*Client
	*rand.Rand
	failed bool // its last acquire ended in an error
}

// load runs the clients while the steps and the schedule make trouble.
func (g *Group) load(ctx context.Context, faults Faults) error {
	var done atomic.Int64
	working, stop := context.WithCancel(ctx)
	defer stop()
	for _, c := range g.Clients() {
		g.employ(working, c, rand.New(rand.NewPCG(uint64(g.Seed), uint64(c.Process))), &done)
	}
	length := g.Scenario.Workload.Duration
	troubles, troubled := errgroup.WithContext(ctx)
	troubles.Go(func() error { return wait.For(troubled, length) })
	troubles.Go(func() error {
		for _, step := range g.Scenario.Steps {
			if err := g.interlude(troubled, step, faults); err != nil {
				return err
			}
		}
		return nil
	})
	if schedule := g.Scenario.Nemesis; schedule != nil {
		troubles.Go(func() error { return faults.Storm(troubled, *schedule, length) })
	}
	if err := troubles.Wait(); err != nil {
		return err
	}
	if err := faults.Finish(); err != nil {
		return err
	}
	goal, healed := done.Load()+encore, time.Now()
	if err := wait.Until(ctx, 5*time.Millisecond, func() (bool, error) {
		return done.Load() >= goal || time.Since(healed) > g.Bound+slack, nil
	}); err != nil {
		return err
	}
	traffic, err := json.Marshal(history.TrafficCount{Messages: g.messages.Load(), Wakeups: g.wakeups.Load()})
	g.Record(history.Event{Process: history.Runner, Type: history.Info, F: history.Traffic, Value: history.Value(traffic)})
	return err
}

// employ has a client make rounds until the context ends. One that has crashed, or whose handle
// is spent, is replaced.
func (g *Group) employ(ctx context.Context, c *Client, random *rand.Rand, done *atomic.Int64) {
	w := &worker{Client: c, Rand: random}
	seed := random.Uint64()
	c.start(func() {
		for ctx.Err() == nil && c.present() {
			if g.kind().round(w) {
				done.Add(1)
			}
			if !g.Recipe.Has(recipes.Reuse) {
				c.leave()
			}
		}
	})
	go func() {
		select {
		case <-ctx.Done():
		case <-c.gone:
		}
		for ctx.Err() == nil {
			if heir, err := g.join(ctx, "", c.resource); err == nil {
				g.employ(ctx, heir, rand.New(rand.NewPCG(seed, 0)), done)
				return
			}
			_ = wait.For(ctx, g.Lease/4) // The loop's condition sees the end.
		}
	}()
}

// oneIn decides on something out of the ordinary, which plain load never does.
func (w *worker) oneIn(n int) bool { return !w.group.Scenario.Workload.Plain && w.IntN(n) == 0 }

// take acquires: now and then as a try or in a hurry, but mostly with time to show a lack of progress.
func (w *worker) take(mode recipes.Mode) bool {
	g := w.group
	a := attempt{mode: mode, timeout: 3 * g.Bound, again: w.failed}
	switch {
	case w.oneIn(20):
		a.timeout = 0
	case w.oneIn(20):
		a.timeout = time.Duration(1+w.IntN(20)) * time.Millisecond
	}
	granted, answered := w.acquire(a)
	if w.failed = !answered; w.failed {
		w.rest(true)
	}
	return granted
}

// rest spends up to the workload's hold time, and a while longer if there is no hurry.
func (w *worker) rest(long bool) {
	var d time.Duration
	if most := w.group.Scenario.Workload.Hold; most > 0 {
		d = time.Duration(w.Int64N(int64(most)))
	}
	if long {
		d += 20 * time.Millisecond
	}
	if d > 0 {
		_ = wait.For(w.group.ctx, d) // The worker's loop sees the end.
	}
}

// work spends a while in the critical section, and stays there while a fault has caught it.
func (w *worker) work(mode recipes.Mode) {
	g := w.group
	w.rest(false)
	h := w.hold(mode)
	_ = wait.Until(g.ctx, 5*time.Millisecond, func() (bool, error) {
		return h == nil || h.over.Load() ||
			time.Now().UnixNano() > h.pinned.Load() && (g.Scenario.Workload.Plain || !g.trouble.isActive(int(h.caughtBy.Load()))), nil
	})
}
