package checker

import (
	"cmp"
	"slices"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// client is the state of one process.
type client struct {
	process  history.Process
	name     string
	lock     *lock           // the one it last used
	call     *call           // its latest acquire or release
	failing  *call           // the first of its latest calls, if they all ended in errors
	calls    []*call         // the latest, if there is a witness
	answered []time.Duration // when the latest of its requests were sent that have been answered
	holds    []*hold
	crashed  bool
	seen     instant // its latest event

	asks      []ask // checks that await an answer, oldest first
	abandoned int   // checks whose answers, should they come, are ignored

	trouble    trouble
	excuses    []*fault // that would cover a grant to its latest call
	hit        *cause   // the latest fault aimed at it
	serverHits []*cause // the latest faults on servers, as they found this client
	diary      diary
}

// lock is the state of one key.
type lock struct {
	holds    []*hold  // granted, and not yet released
	hits     []*cause // the latest faults on its clients
	resource resource
	guards   bool // a counter or a cache has been used under it

	stakes   map[entryID][]*stake
	changes  []*change // the latest
	gap      instant   // the latest at which the witness may have missed a change
	released *call     // the latest release by a holder

	unjudged []*hold // in order of grant
	judged   int64   // the marks before this position have been settled
}

func (t *trial) client(p history.Process) *client {
	c := t.byProcess[p]
	if c == nil {
		c = &client{process: p, name: t.header.Name(p)}
		if f := t.nemesis.latestOnServers; f != nil {
			c.serverHits = []*cause{t.strike(c, f)}
		}
		t.byProcess[p] = c
		t.clients = append(t.clients, c)
	}
	return c
}

func (t *trial) lock(key string) *lock { return table[string, lock](t.locks).of(key) }

func (c *client) join(l *lock) {
	// A fault can hit a client before any event has told its key.
	if c.lock == nil && c.hit != nil {
		l.remember(c.hit)
	}
	c.lock = l
}

func (c *client) holding(l *lock, mode recipes.Mode) *hold {
	for _, h := range c.holds {
		if h.lock == l && h.mode == mode {
			return h
		}
	}
	return nil
}

// use is a client's use of a lock in one mode, which is what calls, checks and holds are about.
type use struct {
	client *client
	lock   *lock
	mode   recipes.Mode
}

func (m *moment) use() use { return use{m.client, m.lock, cmp.Or(m.Mode, recipes.Write)} }

// completes reports whether the event can be the return of a call. It may leave the mode out.
func (m *moment) completes(u use) bool { return m.lock == u.lock && (m.Mode == "" || m.Mode == u.mode) }

// conflicts reports whether two uses of one lock compete for it.
func (u use) conflicts(o use) bool {
	return u.client != o.client && (u.mode == recipes.Write || o.mode == recipes.Write)
}

func without[T comparable](list []T, item T) []T {
	if i := slices.Index(list, item); i >= 0 {
		return slices.Delete(list, i, i+1)
	}
	return list
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func filter[T any](list []T, keep func(T) bool) (kept []T) {
	for _, item := range list {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// recent appends to a list that keeps at least its last n items. It never overwrites an item, so
// a copy of the slice is a snapshot, and costs nothing.
func recent[T any](list []T, item T, n int) []T {
	if len(list) >= 2*n {
		list = append(make([]T, 0, 2*n), list[len(list)-n:]...)
	}
	return append(list, item)
}
