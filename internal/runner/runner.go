// Package runner runs trials: it shares clusters among them, schedules them, reruns the starved,
// and confirms what rests on a time bound.
package runner

import (
	"cmp"
	"context"
	"errors"
	"log"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/store"
)

// DefaultParallel is how many trials run at once unless the user says otherwise.
const DefaultParallel = 32

// Options are how a runner works, whatever the jobs.
type Options struct {
	Parallel int
	Progress *log.Logger
}

// Output is where runs are saved, and which of their findings are accepted.
type Output struct {
	Folder *result.Folder
	Known  result.Known
}

// Runner runs jobs, from any number of goroutines.
type Runner struct {
	Options
	parallel int64
	room     *semaphore.Weighted
	began    time.Time
	deaths   deaths

	mu       sync.Mutex
	clusters map[string]*store.Cluster
}

// New returns a runner. Close it to stop its servers.
func New(options Options) *Runner {
	n := int64(cmp.Or(options.Parallel, DefaultParallel))
	return &Runner{Options: options, parallel: n, room: semaphore.NewWeighted(n), began: time.Now(), clusters: map[string]*store.Cluster{}}
}

// RunAll runs the jobs, a cluster at a time, and calls done as each ends. If the context ends, it
// returns the runs so far and no error.
func (r *Runner) RunAll(ctx context.Context, jobs []Job, out Output, done func(job int, run result.Run)) ([]result.Run, error) {
	var mu sync.Mutex
	runs := make([]result.Run, len(jobs))
	var err error
	for _, batch := range batches(jobs) {
		work, working := errgroup.WithContext(ctx)
		work.SetLimit(int(r.parallel))
		var running sync.WaitGroup
		for _, i := range batch {
			if jobs[i].solitary() {
				running.Wait()
			}
			running.Add(1)
			work.Go(func() error {
				defer running.Done()
				run, err := r.Run(working, jobs[i], out)
				mu.Lock()
				defer mu.Unlock()
				if runs[i] = run; err == nil {
					done(i, run)
				}
				return err
			})
		}
		if err = errors.Join(work.Wait(), r.Close()); err != nil {
			break
		}
	}
	if ctx.Err() != nil {
		err = nil
	} else if err == nil {
		err = r.deaths.unexplained()
	}
	return slices.DeleteFunc(runs, func(run result.Run) bool { return run.Verdict == "" }), err
}

// batches groups the jobs' indexes by cluster, with those that can run side by side first.
func batches(jobs []Job) (batches [][]int) {
	index := map[string]int{}
	for _, solitary := range []bool{false, true} {
		for i, job := range jobs {
			if job.solitary() != solitary {
				continue
			}
			if _, seen := index[job.cluster()]; !seen {
				index[job.cluster()], batches = len(batches), append(batches, nil)
			}
			batch := &batches[index[job.cluster()]]
			*batch = append(*batch, i)
		}
	}
	return batches
}

// cluster returns the job's cluster, starting it if need be.
func (r *Runner) cluster(ctx context.Context, job Job) (*store.Cluster, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.clusters[job.cluster()]; c != nil {
		return c, nil
	}
	// Servers that start take all the CPU there is, which would starve the trials on others.
	if err := r.room.Acquire(ctx, r.parallel); err != nil {
		return nil, err
	}
	defer r.room.Release(r.parallel)
	began := time.Now()
	c, err := job.Store.Open(ctx, job.spec())
	if err != nil {
		return nil, err
	}
	r.Progress.Printf("%s %s ready in %s", job.Store.Name, job.Scenario.Topology, time.Since(began).Round(10*time.Millisecond))
	r.clusters[job.cluster()] = c
	return c, nil
}

// Close stops the servers.
func (r *Runner) Close() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.clusters {
		err = errors.Join(err, c.Close())
	}
	clear(r.clusters)
	return err
}
