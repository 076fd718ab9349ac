package main

import (
	"context"
	"os"
	"time"

	"github.com/redis/go-redis/v9/logging"

	"github.com/lockpick/lockpick"
	"github.com/lockpick/lockpick/internal/shell"
	"github.com/lockpick/lockpick/recipes"
)

const asTestLock = "serve-test-lock"

// testLocks have the shapes of other people's libraries. The test binary serves each as a driver.
var testLocks = map[string]recipes.Recipe{
	// These are sound.
	"polling":              redisRecipe(),
	"backoff":              redisRecipe(backsOff),
	"busy-wait":            redisRecipe(spins),
	"blpop":                redisRecipe(blockingPop),
	"pubsub":               redisRecipe(nilForGrant, subscribes),
	"push":                 redisRecipe(fixedTerm, tracksKey),
	"subscribed":           redisRecipe(takesWhileSubscribed),
	"gate":                 gated(redisRecipe()),
	"watch":                redisRecipe(transactions),
	"hash":                 redisRecipe(hashLayout),
	"database-3":           redisRecipe(otherDatabase),
	"asks-the-server":      redisRecipe(networkCheck),
	"fixed-term":           redisRecipe(fixedTerm, thinMargin),
	"fixed-term-patient":   redisRecipe(fixedTerm, patient),
	"fixed-term-reentrant": promising(recipes.Reentrant, redisRecipe(fixedTerm, reentrant)),
	"sorted-set":           semaphore(redisRecipe(sortedSetLayout)),
	"session-per-hold":     zooKeeperRecipe(func(*sessionLock) {}),

	// These have bugs.
	"overwrite":       redisRecipe(overwrites, networkCheck),
	"get-then-set":    redisRecipe(getThenSet, networkCheck),
	"release-typo":    redisRecipe(releaseTypo),
	"stale-grant":     redisRecipe(termFromWait),
	"no-renewal":      promising(recipes.Renewing, redisRecipe(fixedTerm)),
	"stale-count":     promising(recipes.Reentrant, redisRecipe(fixedTerm, trustsCount)),
	"unfair":          promising(recipes.Fair, redisRecipe(pollsSeldom)),
	"one-token":       redisRecipe(fixedTerm, oneToken),
	"lost-wake-up":    redisRecipe(dropsWakeUp),
	"permit-list":     semaphore(redisRecipe(permitList, housekeeping)),
	"pubsub-deaf":     redisRecipe(nilForGrant, subscribes, holdsUntilReleased),
	"leaky":           redisRecipe(leaksConnection),
	"release-hangs":   redisRecipe(releaseHangs),
	"deaf-and-panics": redisRecipe(holdsUntilReleased, panicsOnLoss),
	"two-bugs":        redisRecipe(getThenSet, termFromReply),
	"session-deaf":    zooKeeperRecipe(func(l *sessionLock) { l.deaf = true }),

	// These have a mistake in the adapter.
	"own-key":       redisRecipe(ignoresResource),
	"own-path":      zooKeeperRecipe(func(l *sessionLock) { l.path = "/jobs" }),
	"wrong-adapter": redisRecipe(checkThrows),
}

func redisRecipe(traits ...trait) recipes.Recipe {
	open := func(ctx context.Context, config recipes.Config) (recipes.Client, error) {
		return openRedisLock(ctx, config, traits)
	}
	return recipes.Recipe{Store: "redis", Lease: time.Second, Open: open}
}

func zooKeeperRecipe(change func(*sessionLock)) recipes.Recipe {
	open := func(ctx context.Context, config recipes.Config) (recipes.Client, error) {
		l := &sessionLock{config: config, path: config.Resource + "/lock"}
		change(l)
		_, err := l.connect(ctx)
		return l, err
	}
	return recipes.Recipe{Store: "zookeeper", Lease: 2 * time.Second, NeedsResource: true, Open: open}
}

func promising(promise recipes.Promise, recipe recipes.Recipe) recipes.Recipe {
	recipe.Promises = []recipes.Promise{promise}
	return recipe
}

func semaphore(recipe recipes.Recipe) recipes.Recipe {
	recipe.Kind = recipes.Semaphore
	return recipe
}

func serveTestLock(name string) {
	logging.Disable()
	recipe := testLocks[name]
	recipe.Name = name
	lockpick.Serve(recipe)
}

// testLock returns the command of the driver that serves the lock.
func (s *session) testLock(name string) string {
	s.Helper()
	if _, found := testLocks[name]; !found {
		s.Fatalf("there is no test lock %q", name)
	}
	self, err := os.Executable()
	s.must(err)
	return shell.Join(self, asTestLock, name)
}
