package explore

import (
	"cmp"
	"context"
	"hash/fnv"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/scenarios"
)

func (e *Explorer) search(ctx context.Context) error {
	work, working := errgroup.WithContext(ctx)
	work.Go(func() error { return e.record(working) })
	work.Go(func() error { return e.runCohorts(working) })
	e.runSideBySide(working, work)
	return cmp.Or(work.Wait(), context.Cause(ctx))
}

// record runs the scripts. The trials of each start as soon as it and those before it are recorded.
func (e *Explorer) record(ctx context.Context) error {
	recordings, next := map[int][]runner.Sighting{}, 0
	err := e.tryAll(ctx, e.errands(e.scripts), func(i int, o runner.Outcome) {
		if e.take(e.scripts[i], o); i == 0 {
			e.recording = o.Events
		}
		for recordings[i] = o.Trace; e.Depth > 0 && recordings[next] != nil; next++ {
			if !e.scripts[next].calm {
				e.agenda.add(e.enumerate(e.scripts[next], recordings[next]))
			}
		}
	})
	e.agenda.change(func() { e.agenda.recorded = err == nil })
	return err
}

func (e *Explorer) errand(t *trial) errand {
	return errand{trial: t, crowd: e.pace.most, optional: t.depth > 1}
}

func (e *Explorer) errands(trials []*trial) (errands []errand) {
	for _, t := range trials {
		errands = append(errands, e.errand(t))
	}
	return errands
}

// enumerate lists this shard's trials of depth 1 for a script: each move at each point that no
// earlier script has.
func (e *Explorer) enumerate(script *trial, recording []runner.Sighting) (trials []*trial) {
	e.mu.Lock()
	defer e.mu.Unlock()
	count := func(key string) int {
		e.seen[key]++
		return e.seen[key] - 1
	}
	for _, p := range pointsOf(script.scenario, recording) {
		if e.agenda.familiar(p); count(p.key(script.scenario)) > 0 {
			continue
		}
		site, before, rarity := p.site(script), len(trials), count(p.setting)
		for rank, m := range e.moves {
			for nth, t := range m.trialsAt(script, p, e.job.Store) {
				// A fault on servers at an idle moment is the same whichever client is idle.
				if text := string(scenarios.Marshal(t.scenario)); count(text) == 0 && e.owns(text) {
					t.site, t.cost, trials = site, cost(rarity, rank)+nth, append(trials, t)
				}
			}
		}
		if len(trials) > before {
			e.coverage.Sites = append(e.coverage.Sites, site)
		}
	}
	e.coverage.Planned += len(trials)
	return trials
}

// owns goes by the trial's own text, so that shards agree although their recordings differ.
func (e *Explorer) owns(trial string) bool {
	hash := fnv.New64a()
	hash.Write([]byte(trial))
	return int(hash.Sum64()>>8%uint64(e.Shard.Of)) == e.Shard.Index-1
}

// runSideBySide starts the trials with faults on clients, as fast as the pace allows.
func (e *Explorer) runSideBySide(ctx context.Context, work *errgroup.Group) {
	door := make(chan struct{}, 2*gates) // so that a finding's trials do not queue behind hundreds
	for t := e.agenda.nextOnClients(ctx); t != nil && e.pace.enter(ctx) == nil; t = e.agenda.nextOnClients(ctx) {
		door <- struct{}{}
		work.Go(func() error {
			defer e.agenda.done()
			defer e.pace.leave()
			admitted := sync.OnceFunc(func() { <-door })
			defer admitted()
			x := e.errand(t)
			x.admitted = admitted
			o, err := e.try(ctx, x)
			if err == nil {
				e.take(t, o)
			}
			return err
		})
	}
}

// runCohorts runs the trials with a fault on servers.
func (e *Explorer) runCohorts(ctx context.Context) error {
	for trials := e.agenda.nextOnServers(ctx); trials != nil; trials = e.agenda.nextOnServers(ctx) {
		slices.SortStableFunc(trials, func(a, b *trial) int { return cmp.Compare(a.distance, b.distance) })
		if err := e.tryAll(ctx, e.errands(trials), func(i int, o runner.Outcome) { e.take(trials[i], o) }); err != nil {
			return err
		}
		e.agenda.done()
	}
	return nil
}
