package lockpick

import (
	"cmp"
	"os"
	"testing"

	"github.com/lockpick/lockpick/internal/explore"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/scenarios"
)

// Explore tries every fault at every message of the recipe, with no scenario written, and fails the
// test with the story and the replay command of each bug that it finds. It takes a minute or two.
func Explore(t *testing.T, recipe Recipe) {
	t.Helper()
	Options{}.Explore(t, recipe)
}

// Explore is the package's [Explore], with options.
func (o Options) Explore(t *testing.T, recipe Recipe) {
	t.Helper()
	x := o.begin(t, recipe)
	if os.Getenv(replayVariable) != "" {
		x.run(nil)
		return
	}
	shard, err := result.ParseShard(cmp.Or(o.Shard, "1/1"))
	x.must(err)
	e, err := explore.New(explore.Options{
		Recipe: x.recipe, Settings: x.settings, Backend: x.backend, Seed: *cmp.Or(o.Seed, new(scenarios.NewSeed())),
		Depth: *cmp.Or(o.Depth, new(1)), Budget: o.Budget, FailFast: o.FailFast, Shard: shard, Parallel: o.Parallel,
		Runner: shared(), Output: x.output,
	})
	x.must(err)
	run, err := e.Run(t.Context())
	x.tell(t, run)
	x.must(err)
}
