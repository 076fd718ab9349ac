package checker

import (
	"maps"
	"slices"
)

// forgetEvery is how many more clients and locks there must be before it is worth a look.
const forgetEvery = 4096

// forget drops the clients and locks that nothing more can be said of. Other tools' histories retire
// processes and keys by the million. Those with a header have few, and guarantees that look further back.
func (t *trial) forget() {
	if t.header != nil || len(t.clients)+len(t.locks) < t.forgetAt {
		return
	}
	t.settle(false)
	used := map[*lock]bool{}
	t.clients = slices.DeleteFunc(t.clients, func(c *client) bool {
		if c.done(t.forgotten) {
			delete(t.byProcess, c.process)
			return true
		}
		used[c.lock] = true
		if c.call != nil {
			used[c.call.lock] = true
		}
		for _, a := range c.asks {
			used[a.lock] = true
		}
		return false
	})
	maps.DeleteFunc(t.locks, func(_ string, l *lock) bool {
		return !t.options.Strict && !used[l] && !l.guards && len(l.holds)+len(l.unjudged)+len(l.hits) == 0
	})
	t.forgotten, t.forgetAt = t.now, (len(t.clients)+len(t.locks))*5/4+t.forgetEvery
}

// done reports whether the client has nothing open, and has been silent since an instant.
func (c *client) done(since instant) bool {
	return c.seen.before(since) && !c.call.pending() && len(c.holds)+len(c.asks)+c.abandoned == 0 && c.hit == nil
}
