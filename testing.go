package lockpick

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/report"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/internal/shell"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

// The environment of a test.
const (
	replayVariable = "LOCKPICK_REPLAY" // a scenario file to run in place of the test's own
	outVariable    = "LOCKPICK_OUT"    // where to keep the runs that fail
)

// shared is the runner of all tests in the binary. It is never closed: its servers go when the process does.
var shared = sync.OnceValue(func() *runner.Runner {
	return runner.New(runner.Options{Progress: log.New(io.Discard, "", 0)})
})

// complete fills in a recipe's defaults, and checks its names.
func complete(r Recipe) (Recipe, error) {
	if r.Name == "" || r.Store == "" || r.Open == nil {
		return r, errors.New("a Recipe needs a Name, a Store and Open")
	}
	r.Kind = cmp.Or(r.Kind, recipes.Mutex)
	return catalog.Complete(r)
}

// test is one call of Run or Explore.
type test struct {
	*testing.T
	recipe   Recipe
	settings scenarios.Settings
	backend  store.Backend
	seed     *int64
	output   runner.Output
}

func (o Options) begin(t *testing.T, recipe Recipe) *test {
	t.Helper()
	x := &test{T: t, seed: o.Seed}
	var err error
	x.recipe, err = complete(recipe)
	x.must(err)
	x.settings, err = catalog.Settings(scenarios.Settings{Lease: o.Lease, Bound: o.Bound, RTT: o.RTT, Topology: o.Topology, Set: o.Set})
	x.must(err)
	x.backend, err = store.NewBackend(o.Backend, strings.Fields(o.Image), catalog.Stores)
	x.must(err)
	for _, id := range o.Known {
		x.output.Known = append(x.output.Known, strings.ToLower(id))
	}
	x.output.Folder = &result.Folder{Dir: t.TempDir()}
	x.recipe.Replay = func(file string) string {
		dir, _ := os.Getwd() // Without it, the command works in the package's folder.
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
		return replayVariable + "=" + shell.Join(file, "go", "test", "-C", cmp.Or(dir, "."), "-count=1", "-run", pattern)
	}
	return x
}

func (x *test) must(err error) {
	x.Helper()
	if err != nil {
		x.Fatal("lockpick: ", err)
	}
}

// Run is the package's [Run], with options.
func (o Options) Run(t *testing.T, recipe Recipe, names ...string) {
	t.Helper()
	o.begin(t, recipe).run(names)
}

func (x *test) run(names []string) {
	x.Helper()
	if replay := os.Getenv(replayVariable); replay != "" {
		names = []string{replay}
	}
	chosen := len(names) > 0
	if !chosen {
		names = scenarios.Builtin()
	}
	known, seed := new(catalog.Catalog), scenarios.NewSeed()
	var jobs []runner.Job
	for _, name := range names {
		s, err := known.Scenario(name)
		x.must(err)
		job, err := runner.NewJob(s, x.recipe, x.settings)
		if _, misfit := errors.AsType[*scenarios.Misfit](err); misfit && !chosen {
			x.Logf("%s does not apply: %v", name, err)
			continue
		}
		x.must(err)
		x.must(job.Place(x.backend))
		job.Seed = *cmp.Or(x.seed, s.Seed, &seed)
		jobs = append(jobs, job)
	}
	// The runner decides what can run at once, so the subtests need not wait for each other.
	var subtests sync.WaitGroup
	for _, job := range jobs {
		subtests.Go(func() {
			x.Run(job.Scenario.Name, func(t *testing.T) {
				run, err := shared().Run(t.Context(), job, x.output)
				if err != nil {
					t.Fatal("lockpick: ", err)
				}
				x.tell(t, run)
			})
		})
	}
	subtests.Wait()
}

// tell logs a run, or fails the test with it.
func (x *test) tell(t *testing.T, run result.Run) {
	if run.Outcome() != checker.Pass {
		t.Fail()
		if err := x.keep(&run); err != nil {
			t.Log("lockpick: ", err)
		}
	}
	report.NewTerminal(t.Output()).Run(run)
	for _, line := range report.Renamings(x.output.Known.Renamed([]result.Run{run})) {
		t.Log(line)
	}
}

// keep moves the evidence of a run out of the test's temporary folder.
func (x *test) keep(run *result.Run) error {
	out, err := filepath.Abs(cmp.Or(os.Getenv(outVariable), result.DefaultFolder))
	if err == nil {
		err = os.MkdirAll(out, 0o755)
	}
	if err == nil {
		err = (&result.Folder{Dir: out}).Adopt(run)
	}
	if err != nil {
		return fmt.Errorf("keep the run: %w", err)
	}
	return nil
}
