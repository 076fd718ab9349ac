package runner

import (
	"context"
	"errors"
	"time"

	"github.com/lockpick/lockpick/internal/store"
)

// cluster returns the cluster that the job shares with its like, starting it if need be.
func (r *Runner) cluster(ctx context.Context, job Job) (c *store.Cluster, err error) {
	r.starting.Lock()
	defer r.starting.Unlock()
	if c = r.shared[job.cluster()]; c == nil {
		if c, err = r.start(ctx, job, true); err == nil {
			r.shared[job.cluster()] = c
		}
	}
	return c, err
}

// unshare makes spares of the shared clusters. No trial may be running.
func (r *Runner) unshare() {
	for key, c := range r.shared {
		r.spares[key] = append(r.spares[key], c)
	}
	clear(r.shared)
}

// borrow waits for a lane, and lends a cluster that no one else is using, which it may have to start.
func (r *Runner) borrow(ctx context.Context, job Job, hush bool) (c *store.Cluster, giveBack func(), err error) {
	if err := r.lanes.Acquire(ctx, 1); err != nil {
		return nil, nil, err
	}
	key := job.cluster()
	r.mu.Lock()
	if spares := r.spares[key]; len(spares) > 0 {
		c, r.spares[key] = spares[0], spares[1:]
	}
	r.mu.Unlock()
	if c == nil {
		if c, err = r.start(ctx, job, hush); err != nil {
			r.lanes.Release(1)
			return nil, nil, err
		}
	}
	return c, func() {
		defer r.lanes.Release(1)
		r.mu.Lock()
		defer r.mu.Unlock()
		if ctx.Err() == nil { // A trial that was cut short may have left it unfit.
			r.spares[key] = append(r.spares[key], c)
		}
	}, nil
}

// start starts one cluster at a time. Servers that start take all the CPU there is, so with hush no
// trial runs meanwhile.
func (r *Runner) start(ctx context.Context, job Job, hush bool) (*store.Cluster, error) {
	if hush {
		if err := r.room.Acquire(ctx, capacity); err != nil {
			return nil, err
		}
		defer r.room.Release(capacity)
	}
	r.launching.Lock()
	defer r.launching.Unlock()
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
