package workloads

import (
	"slices"
	"sync"
	"time"

	"github.com/lockpick/lockpick/internal/network"
)

// CheckTraffic is what is known of the requests that a recipe's checks send. Most send none. A check's
// messages come on the harness's timer, not the script's, so they are no place for a fault. A request that
// passes during a check may only coincide with it, as a renewal can, so a check's own are those that pass
// during every one that says yes. The zero value knows nothing yet.
type CheckTraffic struct {
	mu    sync.Mutex
	known bool
	names []string
}

func (t *CheckTraffic) learn(names []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.known {
		t.known, t.names = true, names
	}
	t.names = slices.DeleteFunc(slices.Clone(t.names), func(name string) bool { return !slices.Contains(names, name) })
}

func (t *CheckTraffic) mayInclude(name string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.known || slices.Contains(t.names, name)
}

// none reports whether checks are known not to use the network.
func (t *CheckTraffic) none() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.known && len(t.names) == 0
}

// some reports whether they are known to use it.
func (t *CheckTraffic) some() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.names) > 0
}

// checkMessages picks out the messages of one client's checks.
type checkMessages struct {
	traffic *CheckTraffic

	mu       sync.Mutex
	checking bool
	names    []string    // of the requests that have passed during this check
	sent     []time.Time // of the checks' requests that have had no reply
}

func (c *checkMessages) begin() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.checking, c.names = true, nil
}

// end reports whether the check may have used the network.
func (c *checkMessages) end(yes bool) (networked bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.checking = false
	if yes {
		c.traffic.learn(c.names)
	}
	return slices.ContainsFunc(c.names, c.traffic.mayInclude)
}

// mark sets a message's Check. While the client is in another call, a request is taken for that call's.
func (c *checkMessages) mark(m *network.Message, inCall bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case m.Kind == network.Request && c.checking && !m.Routine:
		c.names = append(c.names, m.Name)
		if m.Check = !inCall && c.traffic.mayInclude(m.Name); m.Check {
			c.sent = append(c.sent, m.Sent)
		}
	case m.Kind == network.Reply:
		if i := slices.Index(c.sent, m.Sent); i >= 0 {
			m.Check, c.sent = true, slices.Delete(c.sent, i, i+1)
		}
	}
}
