package checker

import (
	"fmt"
	"time"

	"github.com/lockpick/lockpick/history"
)

// overdue returns the name and the invocation of a call of the client that should have returned a
// bound ago whatever the state of the lock, and when that bound ran out.
func overdue(j judge, c *client) (f string, since instant, due time.Duration) {
	faults := j.nemesis.anyone
	if c.crashed || faults.active > 0 {
		return "", since, 0
	}
	late := func(invoked instant, allowed time.Duration) bool {
		if allowed > j.now.time-invoked.time { // also keeps a huge timeout from overflowing
			return false
		}
		since, due = invoked, max(invoked.time+allowed, faults.healed.time)+j.terms.Bound
		return due <= j.now.time
	}
	switch call := c.call; {
	case call.pending() && call.f != history.Acquire && late(call.invoked, 0),
		call.pending() && call.f == history.Acquire && call.timeout != nil && late(call.invoked, *call.timeout):
		return call.f, since, due
	case len(c.asks) > 0 && late(c.asks[0].at, 0):
		return history.Check, since, due
	}
	return "", since, 0
}

func reportHung(j judge, c *client, f string, due time.Duration) {
	j.report(breach{
		at: instant{j.now.pos - 1, due}, lock: c.lock, client: c, call: c.call, suspect: true, mechanism: "progress/" + f + "-hangs",
		tell: func() telling {
			bound := rounded(j.terms.Bound)
			return telling{
				message: fmt.Sprintf("%s's %s had not returned %v after it was due", c.name, f, bound),
				last:    fmt.Sprintf("%s has still not returned, %v after it was due", f, bound),
			}
		},
	})
}
