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

	"github.com/lockpick/lockpick/internal/host"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/store"
)

// DefaultParallel is how many trials run at once unless the user says otherwise.
const DefaultParallel = 32

// DefaultLanes is enough to fill the time that faults on servers spend waiting.
const DefaultLanes = 3

// descriptorsEach is what a scripted trial may need, with its share of the proxies that rest.
const descriptorsEach = 45

// AtOnce is the user's choice of how many trials run at once, or else the usual number as far as
// there are file descriptors for it.
func AtOnce(chosen, usual int) int {
	return cmp.Or(chosen, max(1, min(usual, host.Descriptors()/descriptorsEach)))
}

// Options are how a runner works, whatever the jobs.
type Options struct {
	Parallel int
	Lanes    int // how many trials, or cohorts, may have servers to themselves at once; zero is DefaultLanes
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
	room    *semaphore.Weighted
	lanes   *semaphore.Weighted
	began   time.Time
	drivers *drivers

	starting  sync.Mutex // held while a shared cluster is looked up or started
	launching sync.Mutex // held while any starts
	mu        sync.Mutex
	shared    map[string]*store.Cluster
	spares    map[string][]*store.Cluster // that no one has borrowed
	all       []*store.Cluster
}

// New returns a runner. Close it to stop its servers.
func New(options Options) *Runner {
	options.Lanes = cmp.Or(options.Lanes, DefaultLanes)
	return &Runner{
		Options: options, room: semaphore.NewWeighted(capacity), lanes: semaphore.NewWeighted(int64(options.Lanes)), began: time.Now(),
		drivers: newDrivers(),
		shared:  map[string]*store.Cluster{}, spares: map[string][]*store.Cluster{},
	}
}

// RunAll runs the jobs, a cluster at a time, and calls done as each ends. If the context ends, it
// returns the runs so far and no error.
func (r *Runner) RunAll(ctx context.Context, jobs []Job, out Output, done func(job int, run result.Run)) ([]result.Run, error) {
	var mu sync.Mutex
	runs := make([]result.Run, len(jobs))
	var err error
	for _, batch := range batches(jobs) {
		work, working := errgroup.WithContext(ctx)
		work.SetLimit(AtOnce(r.Parallel, DefaultParallel))
		var running sync.WaitGroup
		last := sharing
		for _, i := range batch {
			if need := jobs[i].need(); need != last || need == wholeMachine {
				running.Wait()
				r.unshare()
				last = need
			}
			if working.Err() != nil {
				break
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
		err = r.Unexplained()
	}
	return slices.DeleteFunc(runs, func(run result.Run) bool { return run.Verdict == "" }), err
}

// batches groups the jobs' indexes by cluster, with those that need least to themselves first.
func batches(jobs []Job) (batches [][]int) {
	index := map[string]int{}
	for _, need := range []need{sharing, ownServers, wholeMachine} {
		for i, job := range jobs {
			if job.need() != need {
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
