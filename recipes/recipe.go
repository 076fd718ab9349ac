// Package recipes says what a lock under test is: the calls it answers and the promises it makes.
// The calls mirror the driver protocol, so a lock is judged alike in any language.
package recipes

import (
	"context"
	"slices"
	"time"
)

// Kind is the sort of thing a recipe is. It decides the workload and the guarantees that apply.
type Kind string

// The kinds of recipe.
const (
	Mutex     Kind = "mutex"
	ReadWrite Kind = "rw"
	Semaphore Kind = "semaphore"
	Election  Kind = "election"
	Multi     Kind = "multi" // several locks, all or none
	Counter   Kind = "counter"
	Registry  Kind = "registry"
)

// Kinds lists every kind.
var Kinds = []Kind{Mutex, ReadWrite, Semaphore, Election, Multi, Counter, Registry}

// Locks reports whether the kind's clients implement Lock.
func (k Kind) Locks() bool { return k != Counter && k != Registry }

// Promise is something a recipe offers beyond exclusion, and is then held to.
type Promise string

// The promises a recipe can make.
const (
	Fair      Promise = "fair"      // grants follow the order of the queue
	Reentrant Promise = "reentrant" // a holder may acquire again, and releases as often
	Fenced    Promise = "fenced"    // every grant has a token above those of earlier holds
	Downgrade Promise = "downgrade" // a writer may take the read lock, then release the write lock
	Renewing  Promise = "renewing"  // a healthy holder keeps the lock until it releases
)

// Promises is every promise.
var Promises = []Promise{Fair, Reentrant, Fenced, Downgrade, Renewing}

// Feature is a use of a lock that some libraries do not allow.
type Feature string

// The features a recipe can lack.
const (
	Timeout         Feature = "timeout"          // an acquire can give up
	Reuse           Feature = "reuse"            // a handle can acquire again after its release
	StrangerRelease Feature = "stranger-release" // a client that does not hold can call release
	EarlyRelease    Feature = "early-release"    // a release gives the lock up before its term ends
)

// Features is every feature.
var Features = []Feature{Timeout, Reuse, StrangerRelease, EarlyRelease}

// Mode is how a lock is held. Only a read-write lock is ever asked for Read.
type Mode string

// The modes of a hold.
const (
	Write Mode = "write"
	Read  Mode = "read"
)

// Recipe describes a lock under test and opens its clients.
type Recipe struct {
	Name  string
	About string // one line, for listings
	Store string // "zookeeper" or "redis"; empty fits any
	// Topologies are the arrangements of servers that it can use, the one it prefers first. None
	// means the store's usual one.
	Topologies []string
	Kind       Kind
	Promises   []Promise
	Lacks      []Feature
	// Lease is the session timeout, or the key's time to live, that suits the library. A scenario or a flag overrides it.
	Lease time.Duration
	// NeedsResource asks the harness to create the resource's path before the first client opens.
	NeedsResource bool
	// Open returns a client once it is connected. The client implements the interface for Kind.
	// The context covers the opening alone.
	Open func(ctx context.Context, config Config) (Client, error)

	// Versions names the libraries under test, for the result.
	Versions map[string]string
	// Process is set for a recipe in a driver.
	Process Process
	// Replay is the command that replays a scenario file with this recipe, if "lockpick run" would
	// not know it by name.
	Replay func(file string) string
}

// Makes reports whether the recipe makes the promise.
func (r Recipe) Makes(p Promise) bool { return slices.Contains(r.Promises, p) }

// Has reports whether the recipe allows the feature.
func (r Recipe) Has(f Feature) bool { return !slices.Contains(r.Lacks, f) }

// Config is what one client needs to reach the store.
type Config struct {
	// Servers are this client's own proxies, as host:port. With Redis's Sentinel they lead to the Sentinels.
	Servers  []string
	Topology string
	Resource string        // a path such as "/t42"; the recipe's nodes are at or under it, and its keys contain it
	Lease    time.Duration // the session timeout to ask for, or the key's time to live

	Primary  string // the name under which Sentinels know the primary
	Replicas int    // how many replicas the primary has

	Permits   int      // for a semaphore
	Resources []string // for a multi-lock: the paths to lock, under Resource, in this client's own order
	Instance  string   // for a registry: the id of this client's instance
}

// Client is one participant, with its own connection and session.
type Client interface {
	// Close ends the session. It may be called while another call blocks, and should unblock it.
	Close() error
}

// Lock is the client of a mutex, a read-write lock, a semaphore, a multi-lock or an election. It
// gets one call at a time, except that Check and Close may arrive while another blocks. An error means that the
// call's effect is unknown.
type Lock interface {
	Client
	// Acquire waits up to timeout for the lock; zero is a try. Running out of time is no error.
	// In an election it campaigns, or waits again if the client is already a candidate, and the
	// candidacy lasts until Release even if the time runs out.
	Acquire(ctx context.Context, mode Mode, timeout time.Duration) (Grant, error)
	// Check reports whether the client believes that it has held the lock ever since its outermost
	// Acquire. It may ask the store, if the library offers nothing else.
	Check(ctx context.Context, mode Mode) (bool, error)
	// Release undoes one Acquire; in an election it resigns. It is also called after Check has
	// said no, again after it has failed, and on clients that hold nothing.
	Release(ctx context.Context, mode Mode) error
}

// Grant is the answer to an Acquire.
type Grant struct {
	Held  bool  // false when the time ran out
	Token int64 // the fencing token, if the recipe is Fenced
}

// CounterClient is the client of a counter, which starts at zero.
type CounterClient interface {
	Client
	// Add adds one, and returns the value after that. If added is false, it surely did nothing.
	Add(ctx context.Context) (value int64, added bool, err error)
	// Get returns the value, which must not be stale.
	Get(ctx context.Context) (int64, error)
}

// RegistryClient is the client of a registry of one service, in which it has one instance.
type RegistryClient interface {
	Client
	// Register keeps the instance listed until Unregister, whatever becomes of the session.
	Register(ctx context.Context) error
	// Unregister is also called after a Register that failed, and again after it has failed itself.
	Unregister(ctx context.Context) error
	// List returns the ids of the service's instances. It may lag, as a watched cache does.
	List(ctx context.Context) ([]string, error)
}
