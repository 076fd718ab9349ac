// Package store is what the harness needs of the system that a lock is built on. Each store
// implements it in a folder of its own.
package store

import (
	"context"
	"errors"
	"fmt"
	"log"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/lockpick/lockpick/internal/host"
	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/scenarios"
)

// Store describes a store and starts clusters of it.
type Store struct {
	Name       string
	Topologies []string            // the first is the default
	Messages   map[string][]string // the names of each kind of message
	Results    []string
	Settings   Settings
	// Expiring means that clients own things for a time, not for a session. What one has left behind
	// then counts only if it keeps a new client out.
	Expiring bool
	// Stale, if set, gives the settings under which a follower that has lost its leader goes on
	// serving for longer than a lease, as it does with the store's own defaults.
	Stale func(lease time.Duration) map[string]string
	// Plan works out the cluster that a spec asks for, or names what the store lacks for it.
	Plan func(Spec) (layout Layout, lack string)
	// Find says which installation Start would use, or returns a *Missing.
	Find func() (string, error)
	// Start starts the servers on the site. They need not be ready yet.
	Start func(site *Site) (Servers, error)

	// Image is the one that its servers run in, as On has chosen. With none they are child processes.
	Image string
	// Progress, if set, is told when Open has to wait for that image.
	Progress *log.Logger
}

// Spec is the cluster that a scenario asks for. Scenarios with equal specs can share one.
type Spec struct {
	Topology  string
	Servers   int // zero takes the topology's usual number
	Observers int
	Set       map[string]string
}

// Layout is what a cluster has for faults to hit, and for clients to know.
type Layout struct {
	Voters    int // the servers that are not observers
	Observers int
	Peers     bool // the servers talk to each other
	Sessions  bool
	Primary   string // the name under which clients ask for the leader
	Replicas  int
	Plain     bool // it can serve a plain client
}

// Servers is the part of a running cluster that only its store understands.
type Servers interface {
	Witness
	// Roles asks each server that is awake what it is now.
	Roles(ctx context.Context) []Role
	// Connect gives one client its own way to the servers, on link. A plain client knows only
	// the store's first topology, and must be able to use the addresses as if that were the one.
	Connect(link *network.Link, resource string, plain bool) (addrs []string, session Session, err error)
	// Create makes the resource, for a recipe that needs it to exist.
	Create(ctx context.Context, resource string) error
	// Remove deletes what a trial left under the resource.
	Remove(ctx context.Context, resource string) error
	// Wipe removes the data of a server that is down.
	Wipe(server int) error
	Close()
}

// Role is what a server is doing.
type Role int

// The roles.
const (
	Absent Role = iota // down, frozen or not serving
	Leader
	Follower
	Observer
)

// Roles are the roles that a scenario can name.
var Roles = map[string]Role{scenarios.Leader: Leader, scenarios.Follower: Follower, scenarios.Observer: Observer}

// Session is the store's view of one client, through all the sessions that it opens.
type Session interface {
	// Number says which of its sessions the client is in, from 1.
	Number() int
	// Expire ends the session by force, or returns ErrNoTarget. It calls fire, unless that is nil,
	// before anyone can see the effect.
	Expire(ctx context.Context, fire func()) error
	// Linger keeps the session alive while the client hears nothing of it, or returns ErrNoTarget.
	Linger() (heal func(), err error)
	// Owns names what the client still has under its resource.
	Owns(ctx context.Context) ([]string, error)
	// Succeeds foretells whether a Tentative request will succeed.
	Succeeds(ctx context.Context, request *network.Message) bool
}

// ErrNoTarget says that a fault could not hit its target.
var ErrNoTarget = errors.New("there was nothing to hit")

// ErrNothingToHit is an ErrNoTarget that is no mishap: the lock has nothing of the kind that the fault
// is for, as with a key that has no time to live.
var ErrNothingToHit = fmt.Errorf("%w, so the fault does not apply", ErrNoTarget)

// Missing is the error for something that is not installed.
type Missing struct {
	What    string
	Install string // the command that installs it
}

func (m *Missing) Error() string { return m.What + " is not installed. To install it:  " + m.Install }

// NotInstalled is the error for something that a package of Debian's or Homebrew's provides.
func NotInstalled(what, debian, brew string) error {
	if runtime.GOOS == "darwin" {
		return &Missing{What: what, Install: "brew install " + brew}
	}
	return &Missing{What: what, Install: "sudo apt-get install " + debian}
}

// Site is where a cluster's servers run. A store adds its servers and their links to it.
type Site struct {
	Spec   Spec
	Layout Layout
	Host   *host.Host
	// Contained means that the servers run in containers. Their programs are the image's, they must
	// listen on all their addresses, and their ports are forwarded.
	Contained bool
	Network   *network.Network
	// Processes are the servers that hold data, by number.
	Processes []*host.Process
	// Backbone carries every link between servers.
	Backbone *network.Link
	// Upheavals counts changes of leader that clients' connections do not give away.
	Upheavals atomic.Int64
	// Losses counts the times that the servers took back writes that they promise to keep.
	Losses atomic.Int64
}
