package workloads

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/recipes"
)

// hurriedClose is how long a client gets to close once the command has run out of time.
const hurriedClose = 100 * time.Millisecond

// Client is one participant: a recipe's client, its line to the servers, and what it holds.
type Client struct {
	Process history.Process
	Name    string
	Line    *store.Line

	group     *Group
	resource  *resource
	wire      *wire
	handle    recipes.Client
	asking    turnstile // one check at a time
	opened    atomic.Bool
	calling   atomic.Bool   // it is in a call other than a check
	gone      chan struct{} // closed when it has crashed or left
	recording sync.Mutex    // keeps events from following that
	leave     func()

	// Only its tasks touch these.
	connections, growingHolds int // how many it had open after its latest hold, and how many holds in a row have added one

	mu        sync.Mutex
	holds     map[recipes.Mode]*hold
	candidate bool          // it has campaigned and not resigned
	resigning bool          // a script wants it to
	pauses    int           // how many pauses hold it
	resumed   chan struct{} // closed when the last pause ends
	last      chan struct{} // closed when the last task that was started has ended
	stall     *stall        // of its lookup or update
	listing   listing       // of its instance in a registry
	waiting   *request      // its pending acquire
}

func newClient(g *Group, p history.Process, name string, r *resource, line *store.Line) *Client {
	if name == "" {
		name = new(history.Header).Name(p)
	}
	c := &Client{
		Process: p, Name: name, Line: line, group: g, resource: r,
		asking: make(turnstile, 1), gone: make(chan struct{}), holds: map[recipes.Mode]*hold{}, last: make(chan struct{}),
	}
	close(c.last)
	c.wire = tap(c)
	if rtt := g.Scenario.RTT; rtt > 0 {
		line.Slow(rtt/2, nil)
	}
	c.leave = sync.OnceFunc(c.close)
	return c
}

func (c *Client) present() bool { return c.opened.Load() && !closed(c.gone) }

// vanish ends the client's part in the history.
func (c *Client) vanish() {
	c.recording.Lock()
	if !closed(c.gone) {
		close(c.gone)
	}
	c.recording.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, h := range c.holds {
		c.resource.remove(h)
	}
	clear(c.holds)
}

func (c *Client) close() {
	g := c.group
	unbusy := c.present() && closed(c.idle()) && !c.calling.Load()
	c.vanish()
	defer c.Line.Close()
	if !c.opened.Load() {
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = recipes.Shield(c.handle.Close) // The verdict is in, or the client has crashed.
	}()
	if !g.awaitClose(done) && unbusy && !g.Faulted() {
		g.Record(history.Event{Process: history.Runner, Type: history.Info, F: history.Hung, Victim: &c.Process})
	}
}

// awaitClose waits for a client to close, and returns false if the bound passes first. It gives up sooner,
// with no complaint, once the command has run out of time.
func (g *Group) awaitClose(done <-chan struct{}) bool {
	bound, trialEnded := time.After(cmp.Or(g.Bound, history.DefaultBound(g.Scenario.Lease))), g.trial.Done()
	var hurry <-chan time.Time
	for {
		select {
		case <-done:
			return true
		case <-hurry:
			return true
		case <-bound:
			return false
		case <-trialEnded:
			trialEnded = nil
			if errors.Is(context.Cause(g.trial), context.DeadlineExceeded) {
				hurry = time.After(hurriedClose)
			}
		}
	}
}

// Crash makes the client vanish, without a word to the servers. It calls fire between the client's
// last event and any effect on others.
func (c *Client) Crash(fire func()) {
	c.vanish()
	fire()
	c.Line.Refuse(func(int) bool { return true })
	c.Line.Cut()
	go c.leave()
}

// Pause stops the client as a long garbage collection would, at the worst moment: a holder has
// just checked that it holds, and makes its write when it wakes.
func (c *Client) Pause() (resume func()) {
	h := c.hold(recipes.Write)
	cleared := h != nil && h.ask()
	wake := c.suspend()
	return func() {
		if cleared {
			c.resource.write(h)
		}
		wake()
	}
}

// AwaitFault is for the time in which a client's links are stalled for a fault that has not fired yet. It
// could lose its lock meanwhile, with nothing in the history to explain that: at once if its check asks
// the store, and otherwise if the wait is long.
func (c *Client) AwaitFault(long bool) (fired func()) {
	if !long && !c.group.Checks.some() {
		return func() {}
	}
	return c.suspend()
}

// suspend withholds the client's calls and their outcomes.
func (c *Client) suspend() (wake func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses++; c.pauses == 1 {
		c.resumed = make(chan struct{})
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.pauses--; c.pauses == 0 {
			close(c.resumed)
			c.resumed = nil
		}
	}
}

func (c *Client) paused() chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.resumed
}

// awake waits out a pause, and reports whether the client is still there.
func (c *Client) awake() bool {
	if resumed := c.paused(); resumed != nil {
		select {
		case <-resumed:
		case <-c.gone:
		}
	}
	return !closed(c.gone)
}

func (c *Client) record(e history.Event) {
	c.recording.Lock()
	defer c.recording.Unlock()
	if !closed(c.gone) {
		e.Process, e.Key = c.Process, c.resource.key
		c.group.Record(e)
	}
}

// start runs a task once the client's earlier ones have ended.
func (c *Client) start(task func()) {
	done := make(chan struct{})
	c.mu.Lock()
	before := c.last
	c.last = done
	c.mu.Unlock()
	go func() {
		defer close(done)
		<-before
		task()
	}()
}

// idle is closed once the tasks started so far have ended.
func (c *Client) idle() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.last
}

func closed(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}

// turnstile is a mutex that a select can wait for.
type turnstile chan struct{}

func (t turnstile) idle() bool { return len(t) == 0 }
