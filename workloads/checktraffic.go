package workloads

import (
	"slices"
	"sync"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/recipes"
)

// CheckTraffic is what is known of the requests that a recipe's checks send. Most send none. A check's
// messages come on the harness's timer, not the script's, so they are no place for a fault. A request that
// passes during a check may only coincide with it, as a renewal can, so a check's own are those that pass
// during every one that says yes in its mode. The zero value knows nothing yet.
type CheckTraffic struct {
	mu    sync.Mutex
	names map[recipes.Mode][]string
}

func (t *CheckTraffic) learn(mode recipes.Mode, names []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.names == nil {
		t.names = map[recipes.Mode][]string{}
	}
	if before, known := t.names[mode]; known {
		names = slices.DeleteFunc(slices.Clone(before), func(name string) bool { return !slices.Contains(names, name) })
	}
	t.names[mode] = names
}

func (t *CheckTraffic) mayInclude(mode recipes.Mode, name string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	names, known := t.names[mode]
	return !known || slices.Contains(names, name)
}

// some reports whether checks are known to use the network.
func (t *CheckTraffic) some() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.names[recipes.Write])+len(t.names[recipes.Read]) > 0
}

// checkMessages picks out the messages of one client's checks.
type checkMessages struct {
	traffic *CheckTraffic

	mu       sync.Mutex
	checking bool
	mode     recipes.Mode
	names    []string    // of the requests that have passed during this check
	sent     []time.Time // of the checks' requests that have had no reply
}

func (c *checkMessages) begin(mode recipes.Mode) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.checking, c.mode, c.names = true, mode, nil
}

// end reports whether the check may have used the network.
func (c *checkMessages) end(yes bool) (networked bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.checking = false
	if yes {
		c.traffic.learn(c.mode, c.names)
	}
	return slices.ContainsFunc(c.names, func(name string) bool { return c.traffic.mayInclude(c.mode, name) })
}

// mark sets a message's Check. While the client is in another call, a request is taken for that call's.
func (c *checkMessages) mark(m *network.Message, inCall bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case m.Kind == network.Request && c.checking && !m.Routine:
		c.names = append(c.names, m.Name)
		m.Check = !inCall && c.traffic.mayInclude(c.mode, m.Name)
		if m.Check {
			c.sent = append(c.sent, m.Sent)
		}
	case m.Kind == network.Reply:
		if i := slices.Index(c.sent, m.Sent); i >= 0 {
			m.Check, c.sent = true, slices.Delete(c.sent, i, i+1)
		}
	}
}
