package runner

import (
	"context"
	"errors"
	"time"

	"github.com/lockpick/lockpick/internal/store"
)

// cluster returns the cluster that the job shares with its like, starting it if need be.
func (r *Runner) cluster(ctx context.Context, job Job) (*store.Cluster, error) {
	r.starting.Lock()
	defer r.starting.Unlock()
	if c := r.shared[job.cluster()]; c != nil {
		return c, nil
	}
	// Servers that start take all the CPU there is, which would starve the trials on others.
	if err := r.room.Acquire(ctx, capacity); err != nil {
		return nil, err
	}
	defer r.room.Release(capacity)
	c, err := r.start(ctx, job)
	if err == nil {
		r.shared[job.cluster()] = c
	}
	return c, err
}

// spare lends a cluster that no one else is using.
func (r *Runner) spare(ctx context.Context, job Job) (c *store.Cluster, giveBack func(), err error) {
	key := job.cluster()
	r.mu.Lock()
	if spares := r.spares[key]; len(spares) > 0 {
		c, r.spares[key] = spares[0], spares[1:]
	}
	r.mu.Unlock()
	if c == nil {
		r.launching.Lock() // Several at once would starve the trials that are under way.
		c, err = r.start(ctx, job)
		r.launching.Unlock()
	}
	return c, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if ctx.Err() == nil { // A cohort that was cut short may have left it unfit.
			r.spares[key] = append(r.spares[key], c)
		}
	}, err
}

func (r *Runner) start(ctx context.Context, job Job) (*store.Cluster, error) {
	began := time.Now()
	job.Store.Progress = r.Progress
	c, err := job.Store.Open(ctx, job.spec())
	if err != nil {
		return nil, err
	}
	r.Progress.Printf("%s %s ready in %s", job.Store.Name, job.Scenario.Topology, time.Since(began).Round(10*time.Millisecond))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.all = append(r.all, c)
	return c, nil
}

// Close stops the servers. No trial may be running.
func (r *Runner) Close() (err error) {
	for _, c := range r.all {
		err = errors.Join(err, c.Close())
	}
	r.all = nil
	clear(r.shared)
	clear(r.spares)
	return err
}
