// Package lockpick tests a distributed lock from go test, on real servers and under faults.
//
// Describe the lock as a [Recipe], whose Open returns a [Lock], and pass it to [Explore] or [Run]. [Serve] turns
// the same recipe into a driver for the lockpick command.
package lockpick

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/lockpick/lockpick/drivers"
	"github.com/lockpick/lockpick/recipes"
)

// What an adapter needs, from package recipes.
type (
	// Recipe describes a lock under test and opens its clients.
	Recipe = recipes.Recipe
	// Config is what one client needs to reach the store.
	Config = recipes.Config
	// Client is one participant.
	Client = recipes.Client
	// Lock is the client of any kind of lock.
	Lock = recipes.Lock
	// Grant is the answer to an acquire.
	Grant = recipes.Grant
	// Mode is how a lock is held.
	Mode = recipes.Mode
)

// Options are the command's flags, for a test. The zero value is the defaults.
type Options struct {
	Lease, Bound, RTT time.Duration
	Topology          string
	Set               map[string]string // server settings
	Backend           string            // "process" or "docker"; by default installed servers, and else Docker
	Image             string            // a Docker image to run the servers in
	Seed              *int64
	Known             []string // the ids of accepted findings

	// These are for Explore.
	Depth    *int // 1 by default
	Budget   time.Duration
	FailFast bool
	Shard    string // "I/N"
	Parallel int
}

// Run puts the recipe through scenarios, which are built-in names or files, with a subtest for
// each. With none, it runs every built-in one that applies. A subtest fails on a violation, with its
// story and the command that replays it, and also if the run is inconclusive.
//
// All tests of a package share their servers, which end with the test binary, and may be parallel.
func Run(t *testing.T, recipe Recipe, scenarios ...string) {
	t.Helper()
	Options{}.Run(t, recipe, scenarios...)
}

// Serve is the main function of a driver for the recipe. It returns when stdin closes.
func Serve(recipe Recipe) {
	replies := os.Stdout
	os.Stdout = os.Stderr // Whatever the library prints would be taken for a reply.
	recipe, err := complete(recipe)
	if err == nil {
		err = drivers.Serve(recipe, os.Stdin, replies)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "lockpick:", err)
		os.Exit(1)
	}
}
