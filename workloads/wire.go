package workloads

import (
	"regexp"
	"sync/atomic"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/network"
)

// wire is what a client's messages show of it.
type wire struct {
	client   *Client
	watching atomic.Bool
	lease    atomic.Int64 // the one that the servers granted
	session  atomic.Int64 // the one that last answered a request
	answers  atomic.Int64 // how many have passed
	parked   atomic.Bool  // the last answer has it waiting for someone else
}

func tap(c *Client) *wire {
	w := &wire{client: c}
	c.Line.Observe(w.observe)
	if g := c.group; g.Trace != nil {
		c.Line.Intercept(func(m *network.Message) bool {
			if m.Kind != "" && w.watching.Load() {
				g.trace(Sighting{Client: c.Name, Meaning: m.Meaning})
			}
			return false
		})
	}
	return w
}

// watch starts the record, once the client has connected.
func (w *wire) watch() { w.watching.Store(true) }

func (w *wire) observe(m *network.Message) {
	c, g := w.client, w.client.group
	if m.Lease > 0 {
		w.lease.Store(int64(m.Lease))
	}
	if m.Took > 0 && w.watching.Load() && c.present() && !g.trouble.touches(c.Process, g.Bound+m.Took) && g.lagged("a server", m.Took-g.Scenario.RTT) {
		g.starved("a server took %s to answer %s, with no fault on it", m.Took.Round(time.Millisecond), c.Name)
	}
	if m.Routine || m.Kind == "" || !w.watching.Load() {
		return
	}
	if g.messages.Add(1); m.Kind == network.Event {
		g.wakeups.Add(1)
	}
	if m.Kind == network.Request {
		if m.Handshake && c.present() && !g.trouble.touches(c.Process, g.Bound) {
			g.starved("%s reconnected with no fault on it", c.Name)
		}
		return
	}
	if g.Scenario.Workload == nil {
		c.record(history.Event{Type: history.Info, F: history.Wire, Text: Tell(m.Meaning), Server: m.Conn.Server + 1})
	}
	if m.Place != 0 {
		c.record(history.Event{Type: history.Info, F: history.Queued, Place: m.Place})
	}
	if !m.Handshake {
		w.answers.Add(1)
		w.session.Store(int64(m.Session))
		w.parked.Store(m.Waits)
	}
}

// witness returns a function to call once the client has got something that takes the store's consent.
func (w *wire) witness() (got func()) {
	before, c := w.answers.Load(), w.client
	return func() {
		if w.answers.Load() == before && c.group.Recipe.Store != "" && c.present() {
			c.group.Record(history.Event{
				Process: history.Runner, Type: history.Info, F: history.Bypassed,
				Text: c.Name + " succeeded with no message through its proxies: it must use only the servers that it is given",
			})
		}
	}
}

// uniqueID matches the random ids that recipes put in names, which would drown a story.
var uniqueID = regexp.MustCompile(`(_c_)?[0-9a-f][0-9a-f-]{19,}`)

// Tell describes a message for a story.
func Tell(m network.Meaning) string { return shorten(m.String()) }

func shorten(text string) string { return uniqueID.ReplaceAllString(text, "…") }
