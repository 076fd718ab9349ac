// Package workloads is what clients do: scripted steps, generated load, and the wrap-up that looks
// for what was left behind. It records every call, and asks holders whether they still hold.
package workloads

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

// Faults is the nemesis, as a workload uses it.
type Faults interface {
	// Do carries out a step that is a fault or a heal.
	Do(step scenarios.Step) error
	// Storm runs a seeded schedule for a length of time.
	Storm(ctx context.Context, schedule scenarios.Nemesis, length time.Duration) error
	// Finish lets timed faults run their course, and heals the others.
	Finish() error
}

// Config is what a group of clients works with.
type Config struct {
	Scenario scenarios.Scenario // with its Lease set
	Recipe   recipes.Recipe
	Cluster  *store.Cluster
	Seed     int64
	Record   func(history.Event)
	Clock    func(time.Time) time.Duration // gives a time as the history has it
	Checks   *CheckTraffic                 // shared by all trials of the recipe
	// Trace, if set, is told of each step as it begins, and of each message as a fault would meet it.
	Trace func(Sighting)
}

// Sighting is a message of a client. With no Kind it is the moment at which a client makes a step's
// call, and with no client the start of a step. The script ends with a step past its last.
type Sighting struct {
	Step   int
	Client string
	network.Meaning
}

// Group is the clients of one trial.
type Group struct {
	Config
	// Lease is the one that the servers granted, and Bound how long anything may take once faults are healed.
	Lease, Bound time.Duration

	ctx       context.Context // of every call; it ends with Close
	cancel    context.CancelFunc
	trial     context.Context // the one that it was opened with
	resources []*resource
	counts    bool // holders use the guarded counter
	trouble   *trouble
	onLoss    func(*Client, recipes.Mode) // called when a check says no

	messages, wakeups atomic.Int64
	strained          atomic.Bool
	term              atomic.Int64 // the time to live that the witness has seen the lock given
	worked            atomic.Bool
	byLink            sync.Map // each *Client, by its *network.Link

	mu      sync.Mutex
	clients []*Client
}

// opening is how many clients connect at once.
const opening = 16

// Open connects the scenario's clients. Nothing is recorded until Run.
func Open(ctx context.Context, config Config) (*Group, error) {
	g := &Group{Config: config, trouble: newTrouble(), trial: ctx}
	// Holders of a semaphore have nothing to themselves, and a cache takes the counter's place.
	g.counts = g.Permits() <= 1 && !usesCache(g.Scenario)
	g.ctx, g.cancel = context.WithCancel(context.WithoutCancel(ctx))
	if err := g.open(ctx); err != nil {
		g.Close()
		return nil, err
	}
	for _, c := range g.Clients() {
		g.Lease = max(g.Lease, time.Duration(c.wire.lease.Load()))
	}
	if g.Lease == 0 {
		g.Lease = g.Scenario.Lease
	}
	g.Bound = cmp.Or(g.Scenario.Bound, history.DefaultBound(g.Lease))
	return g, nil
}

func (g *Group) open(ctx context.Context) error {
	cast, resources := g.Scenario.Clients, 1
	if load := g.Scenario.Workload; load != nil {
		cast, resources = make([]scenarios.Client, load.Clients), load.Resources
	}
	for i := range resources {
		r := &resource{path: g.Cluster.Resource()}
		if resources > 1 {
			r.key = fmt.Sprintf("lock%d", i+1)
		}
		g.resources = append(g.resources, r)
		if g.Recipe.NeedsResource {
			if err := g.Cluster.Create(ctx, r.path); err != nil {
				return err
			}
		}
	}
	work, ctx := errgroup.WithContext(ctx)
	work.SetLimit(opening)
	for i, part := range cast {
		c, err := g.enrol(part.Name, g.resources[i%resources])
		if err != nil {
			_ = work.Wait() // The first error is the one to tell.
			return err
		}
		work.Go(func() error { return c.connect(ctx, part.On) })
	}
	return work.Wait()
}

// enrol adds a client that is not yet connected.
func (g *Group) enrol(name string, r *resource) (*Client, error) {
	line, err := g.Cluster.LineFor(r.path, plain(g.Scenario, g.Recipe, g.Cluster))
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	c := newClient(g, history.Process(len(g.clients)), name, r, line)
	g.clients = append(g.clients, c)
	g.byLink.Store(line.Link, c)
	return c, nil
}

// join adds a client in the middle of a run.
func (g *Group) join(ctx context.Context, name string, r *resource) (*Client, error) {
	c, err := g.enrol(name, r)
	if err != nil {
		return nil, err
	}
	if err := c.connect(ctx, ""); err != nil {
		c.leave()
		return nil, err
	}
	c.wire.watch()
	return c, nil
}

// newcomer is the name of the client that the wrap-up adds.
const newcomer = "newcomer"

// Names lists what a history calls the clients.
func (g *Group) Names() (names []string) {
	if g.Scenario.Workload != nil {
		return nil
	}
	for _, c := range g.Scenario.Clients {
		names = append(names, c.Name)
	}
	return append(names, newcomer)
}

// Clients lists those that have connected and not gone.
func (g *Group) Clients() []*Client {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(g.clients), func(c *Client) bool { return !c.present() })
}

// gone lists the clients of a resource that have crashed or left.
func (g *Group) gone(r *resource) []*Client {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(g.clients), func(c *Client) bool { return c.resource != r || !closed(c.gone) })
}

// Client finds a client by name, or returns nil if it has gone.
func (g *Group) Client(name string) *Client {
	clients := g.Clients()
	if i := slices.IndexFunc(clients, func(c *Client) bool { return c.Name == name }); i >= 0 {
		return clients[i]
	}
	return nil
}

// Run does the scenario's work, then the wrap-up.
func (g *Group) Run(ctx context.Context, faults Faults) error {
	ctx, stop := context.WithCancel(ctx)
	var patrol sync.WaitGroup
	defer patrol.Wait() // for its last look, or a stall that ends the trial would go unrecorded
	defer stop()
	work := g.load
	if g.Scenario.Workload == nil {
		work, g.onLoss = g.script, (*Client).recover
	}
	g.trouble.stir()
	for _, r := range g.resources {
		g.Cluster.Watch(r.path, &testimony{group: g, resource: r})
	}
	for _, c := range g.Clients() {
		c.wire.watch()
	}
	began := time.Now()
	patrol.Go(func() { g.patrol(ctx, began) })
	if err := work(ctx, faults); err != nil {
		return err
	}
	return g.kind().wrapUp(g, ctx)
}

func (g *Group) trace(s Sighting) {
	if g.Trace != nil {
		g.Trace(s)
	}
}

// Close closes the clients.
func (g *Group) Close() {
	g.cancel()
	g.mu.Lock()
	clients := slices.Clone(g.clients)
	g.mu.Unlock()
	var closing sync.WaitGroup
	for _, c := range clients {
		closing.Go(c.leave)
	}
	closing.Wait()
}

// Worked reports whether the adapter has shown that it works: it has answered a check, or a call of
// a kind that has none.
func (g *Group) Worked() bool { return g.worked.Load() }

// Hung reports a request that the recipe's driver has left unanswered.
func (g *Group) Hung() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, c := range g.clients {
		if !c.opened.Load() {
			continue
		}
		if hanger, ok := c.handle.(recipes.Hanger); ok && hanger.Hung() != nil {
			return hanger.Hung()
		}
	}
	return nil
}

// Sweep removes what the clients left in the store.
func (g *Group) Sweep(ctx context.Context) error {
	for _, r := range g.resources {
		if err := g.Cluster.Remove(ctx, r.path); err != nil {
			return err
		}
	}
	return nil
}
