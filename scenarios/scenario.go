// Package scenarios holds what a run does, as plain data: its loader, its writer and the built-in
// scenarios.
package scenarios

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/lockpick/lockpick/recipes"
)

// Version is the newest format that this release reads.
const Version = 1

// Pass is what is expected of a recipe that should break no guarantee.
const Pass = "pass"

// Scenario is a script of steps, or generated load with scripted or seeded faults.
type Scenario struct {
	Name    string
	About   string
	Recipes []Expectation
	Seed    *int64 // fixes the seed, as a replay does; a flag beats it
	Settings
	Servers   int // how many vote, or hold data; zero takes the topology's usual number
	Observers int
	Permits   int      // of a semaphore; zero takes one in a script, and more under load
	Clients   []Client // in order of first mention, under "clients" or in a step
	Steps     []Step
	Workload  *Workload
	Nemesis   *Nemesis
}

// NewSeed draws a seed that is short enough to type.
func NewSeed() int64 { return rand.Int64N(1_000_000) }

// Expectation is a recipe, and Pass or a guarantee that it must be seen to break.
type Expectation struct {
	Recipe string
	Expect string
}

// Settings are the fields that flags can override. A zero field is not set.
type Settings struct {
	Lease    time.Duration
	Bound    time.Duration
	Topology string
	Set      map[string]string // server settings
	RTT      time.Duration     // added to every round trip of a client
}

// Client is a participant in a script.
type Client struct {
	Name string
	On   string // Leader, Follower or Observer, to choose the server that it first connects to
}

// Roles name servers. A client's name also names the server that it is on.
const (
	Leader   = "leader"
	Follower = "follower"
	Observer = "observer"
	Majority = "majority" // the leader, and as many followers as it takes
	All      = "all"
	Same     = "same" // the servers that the previous fault on servers hit
)

// Roles that name a client.
const (
	Holder = "holder" // one that holds the lock, or else the next to be granted it
	Anyone = "anyone" // one that the seed picks; only under generated load
)

// The steps that are not faults.
const (
	Acquire = "acquire" // "try" loads as an acquire with a Timeout of zero
	Release = "release"
	Await   = "await" // wait until the client's call has returned
	Sleep   = "sleep"
	Heal    = "heal"

	Add        = "add" // to a counter
	Get        = "get"
	Register   = "register"
	Unregister = "unregister"
	List       = "list"

	// Lookup takes the read lock and reads the cache; on a miss it reads the database, then fills the cache.
	Lookup = "lookup"
	// Update takes the write lock, changes the database, then invalidates the cache or refreshes it.
	Update = "update"
	Resume = "resume" // lets a stalled lookup or update go on
)

// Step is one line of a script: a call, a wait, a fault or a heal.
type Step struct {
	Line   int    // where it stands in its file
	Do     string // one of the steps above, or a fault's name
	Client string // who calls, whom a fault hits, or whose message sets a fault off

	Only, Unless string // the one recipe that takes this step, or that leaves it out

	Mode    recipes.Mode // of an acquire or a release; empty means write
	Timeout *Span        // of an acquire; nil outlasts the bound

	Stall   bool // a lookup or an update stops between the database and the cache, until a resume
	Refresh bool // an update writes its value to the cache, instead of invalidating it

	For     Span   // how long a sleep or a fault lasts; a fault without it lasts until a heal
	Healing string // the name of the faults that a heal ends, or All

	Server    string        // the role of the servers that a fault hits
	At        *Point        // the message at which a fault fires; nil fires it at once
	From      string        // the role of the only servers that a client is cut off from
	Direction string        // In or Out, for a fault that blocks only one
	By        time.Duration // how much slower a link gets
}

// The directions of a server's traffic.
const (
	In  = "in"
	Out = "out"
)

// Point names one message of a client, counted from the step that names it.
type Point struct {
	Kind   string // "request", "reply" or "event"
	Name   string // as the store's protocol calls it
	Result string // of a reply; AnyResult for all; empty takes the message's default
	Nth    int    // from 1; zero means the first
	After  bool   // fire just after the message is delivered instead of just before
}

// AnyResult matches a reply whatever its result.
const AnyResult = "any"

// Span is a length of time, given outright ("250ms") or in leases ("1.5 leases").
type Span struct {
	Fixed  time.Duration
	Leases float64
}

// Of returns the span's length for a lease.
func (s Span) Of(lease time.Duration) time.Duration {
	return s.Fixed + time.Duration(s.Leases*float64(lease))
}

// Workload is generated load. Beside it, steps may only be faults, heals and sleeps.
type Workload struct {
	Clients   int
	Resources int
	Duration  time.Duration // the least time it runs; it also outlasts the steps
	Hold      time.Duration // a hold lasts up to this long
	Reads     float64       // the share of reads, for a read-write lock
	// Plain load only acquires and releases, for measuring: no tries, nesting or holding on through faults.
	Plain bool
	Cache bool // the clients make lookups and updates
}

// Nemesis is a seeded schedule of faults, for generated load.
type Nemesis struct {
	Every  time.Duration
	Faults []string
}

// For returns the scenario with the steps that a recipe takes.
func (s Scenario) For(recipe string) Scenario {
	all := s.Steps
	s.Steps = nil
	for _, step := range all {
		if (step.Only == "" || strings.EqualFold(step.Only, recipe)) && (step.Unless == "" || !strings.EqualFold(step.Unless, recipe)) {
			step.Only, step.Unless = "", ""
			s.Steps = append(s.Steps, step)
		}
	}
	return s
}

// OnServers returns the index of the first step that is a fault on servers, or -1.
func (s Scenario) OnServers() int {
	return slices.IndexFunc(s.Steps, func(step Step) bool { return step.Server != "" })
}
