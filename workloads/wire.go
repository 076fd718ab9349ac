package workloads

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/network"
)

// wire is what a client's messages show of it.
type wire struct {
	client   *Client
	watching atomic.Bool
	lease    atomic.Int64              // the one that the servers granted
	session  atomic.Int64              // the one that last answered a request
	answers  atomic.Int64              // how many have passed
	asked    atomic.Pointer[time.Time] // when the request was sent that was last answered
	waiting  waiting
	checks   checkMessages
}

func tap(c *Client) *wire {
	w := &wire{client: c}
	w.checks.traffic = c.group.Checks
	c.Line.Intercept(w.annotate) // It comes first, so every fault sees what it has added.
	c.Line.Observe(w.observe)
	return w
}

// watch starts the record, once the client has connected.
func (w *wire) watch() { w.watching.Store(true) }

// parked reports whether the client waits for someone else.
func (w *wire) parked() bool { return w.waiting.parked(w.client.group.Lease / 10) }

// annotate adds to a message what only its client's calls can tell.
func (w *wire) annotate(m *network.Message) (through bool) {
	c, g := w.client, w.client.group
	if m.Kind == "" || !w.watching.Load() {
		return false
	}
	w.checks.mark(m, c.calling.Load())
	if m.Check {
		return false
	}
	if !m.Routine && !m.Ping && !m.Handshake && w.waiting.follow(m) && c.acquiring() && !g.trouble.touches(c.Process, g.Bound) {
		g.observe(history.Warning, "a waiter spins: it asks the store again with hardly a pause")
	}
	g.trace(Sighting{Client: c.Name, Meaning: m.Meaning})
	return false
}

func (w *wire) observe(m *network.Message) {
	c, g := w.client, w.client.group
	if m.Lease > 0 {
		w.lease.Store(int64(m.Lease))
	}
	if m.Took > 0 && w.watching.Load() && c.present() && !g.trouble.touches(c.Process, g.Bound+m.Took) && g.lagged("a server", m.Took-g.Scenario.RTT) {
		g.starved("a server took %s to answer %s, with no fault on it", m.Took.Round(time.Millisecond), c.Name)
	}
	if m.Routine || m.Check || m.Kind == "" || !w.watching.Load() {
		return
	}

	g.messages.Add(1)
	if m.Kind == network.Event {
		g.wakeups.Add(1)
	}
	if m.Kind == network.Request {
		if m.Waits && g.Scenario.Workload == nil {
			c.record(history.Event{Type: history.Info, F: history.Note, Text: "blocks in " + Tell(m.Meaning), Sent: g.Clock(m.Sent)})
		}
		return
	}
	if g.Scenario.Workload == nil {
		e := history.Event{Type: history.Info, F: history.Wire, Text: Tell(m.Meaning), Server: m.Conn.Server + 1}
		if !m.Sent.IsZero() {
			e.Sent = g.Clock(m.Sent)
			w.asked.Store(&m.Sent)
		}
		c.record(e)
	}
	if m.Place != 0 {
		c.record(history.Event{Type: history.Info, F: history.Queued, Place: m.Place})
	}
	if !m.Handshake {
		w.answers.Add(1)
		w.session.Store(int64(m.Session))
	}
}

// expectAnswer is called once the client has got something that takes the store's consent. A lock may
// keep that for a later call, but it must have had it once.
func (w *wire) expectAnswer() {
	if c := w.client; w.answers.Load() == 0 && c.group.Recipe.Store != "" && c.present() {
		c.group.observe(history.Bypassed, c.Name+" succeeded with no message through its proxies: it must use only the servers that it is given")
	}
}

// leakingHolds is after how many holds in a row a client must have more connections open to be said to leak them.
const leakingHolds = 4

// countConnections is called between two holds of a client.
func (c *Client) countConnections() {
	open := len(c.Line.Conns())
	if open > c.connections {
		c.growingHolds++
	} else {
		c.growingHolds = 0
	}
	c.connections = open
	if c.growingHolds == leakingHolds && !c.group.Faulted() {
		c.group.observe(history.Warning, fmt.Sprintf("a client's connections grow with each hold: %d holds in a row left one more open", leakingHolds))
	}
}

// Tell describes a message for a story.
func Tell(m network.Meaning) string { return history.Abridge(m.String()) }
