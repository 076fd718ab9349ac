package checker

import (
	"fmt"

	"github.com/lockpick/lockpick/history"
)

// cached is what is known of the cache that a lock guards.
type cached struct {
	version int64 // the highest that an update has finished with
	update  *call // that update's acquire
	// excuse is a fault under which no lock could have kept the cache fresh. What it let in stays
	// until an update finishes after it has run out.
	excuse *fault
}

// watchFreshness finds a cache that serves a value older than a finished update.
func watchFreshness(j judge) watcher {
	caches := table[*lock, cached]{}
	return watcher{observe: func(m *moment) {
		if m.Process == history.Nemesis && m.Type == history.OK && m.lock != nil && m.client.hit.fault.excuses() {
			caches.of(m.lock).excuse = m.client.hit.fault
		}
		if m.Process < 0 || m.Type != history.OK || m.F != history.Update && m.F != history.Lookup {
			return
		}
		c := caches.of(m.lock)
		version, _ := m.Value.Int()
		if m.F == history.Update {
			if c.excuse != nil && c.excuse.lapsedBy(j.now) {
				c.excuse = nil
			}
			if version > c.version {
				c.version, c.update = version, m.client.call
			}
			m.client.write(j.now, entry{text: "has finished with version", detail: string(m.Value)})
		} else if c.version > 0 && c.excuse == nil {
			j.exercise()
			if version < c.version {
				reportStale(j, m, version, c)
			}
		}
	}}
}

func reportStale(j judge, m *moment, version int64, c *cached) {
	b := j.breach(m, false, func() telling {
		told := telling{
			message: fmt.Sprintf("the cache gave %s version %d, although the update to version %d had finished", m.client.name, version, c.version),
			last:    fmt.Sprintf("is served version %d from the cache", version),
			calls:   []*call{c.update},
		}
		// Any of a script's few clients may be the one that put it there.
		for _, other := range j.clients[:min(len(j.clients), mostNamed+1)] {
			told.calls = append(told.calls, other.call)
		}
		return told
	})
	b.mechanism, b.follows = "freshness/stale-cache", followsOverlap
	j.report(b)
}
