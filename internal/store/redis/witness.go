package redis

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
)

// witness follows every key that clients write, on all servers of a cluster.
type witness struct {
	independent bool // each server has keys of its own, as in Redlock
	harness     connection

	mu          sync.Mutex
	resources   map[string]*resource
	connections map[string]*connection // by tag
	lastTag     int
	keys        map[keyID]*key
}

// resource is what the witness knows of one trial's lock. The witness's mutex guards it.
type resource struct {
	name        string
	listener    store.Listener
	removed     atomic.Bool
	connections []*connection
	pruneAt     int // how many connections make it worth looking for closed ones
	keys        map[keyID]*key
	authors     authors
}

func newWitness(layout store.Layout) *witness {
	w := &witness{
		independent: layout.Voters > 1 && !layout.Peers,
		resources:   map[string]*resource{}, keys: map[keyID]*key{},
	}
	w.connections = map[string]*connection{harnessTag: &w.harness}
	return w
}

// feedOf returns a server's feed, which is not attached yet.
func (w *witness) feedOf(server *node) *feed {
	return &feed{
		server: server,
		lost:   func() { w.missed("the witness lost its connection to " + server.process.Name) },
		attribution: attribution{
			tags: map[string]string{}, connections: w.connection,
			changed:      func(n notification, c cause) { w.changed(server, n, c) },
			unattributed: func(n notification) { w.unattributed(server, n) },
		},
	}
}

// resource finds a resource, or begins one. The caller holds the mutex.
func (w *witness) resource(name string) *resource {
	if w.resources[name] == nil {
		w.resources[name] = &resource{name: name, keys: map[keyID]*key{}, authors: authors{}}
	}
	return w.resources[name]
}

func (c *cluster) Watch(resource string, listener store.Listener) {
	w := c.witness
	w.mu.Lock()
	defer w.mu.Unlock()
	w.resource(resource).listener = listener
}

func (c *cluster) CatchUp(ctx context.Context, resource string) {
	if !c.catchUp(ctx) {
		c.witness.mu.Lock()
		defer c.witness.mu.Unlock()
		if r := c.witness.resources[resource]; r != nil && r.listener != nil {
			r.listener.Missed("a server did not answer the witness")
		}
	}
}

// catchUp reports whether every change so far has been seen.
func (c *cluster) catchUp(ctx context.Context) bool {
	all := true
	for _, n := range c.servers {
		all = n.feed.catchUp(ctx) && all
	}
	return all
}

// connect registers a new connection of a client.
func (w *witness) connect(s *session, conn *network.Conn) *connection {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lastTag++
	c := &connection{tag: tagPrefix + strconv.Itoa(w.lastTag), session: s, conn: conn}
	if r := s.resource; !r.removed.Load() {
		w.connections[c.tag], r.connections = c, append(r.connections, c)
		w.prune(r)
	}
	return c
}

// prune forgets the connections that were closed already when it last looked. One that has only just
// closed may still have commands to be shown.
func (w *witness) prune(r *resource) {
	if len(r.connections) < r.pruneAt+256 {
		return
	}
	r.connections = slices.DeleteFunc(r.connections, func(c *connection) bool {
		stale := c.seenClosed
		if stale {
			delete(w.connections, c.tag)
		}
		c.seenClosed = c.closed()
		return stale
	})
	r.pruneAt = len(r.connections)
}

func (w *witness) connection(tag string) *connection {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.connections[tag]
}

// forget ends the watch on a resource, and returns the keys that it has left.
func (w *witness) forget(name string) (left []key) {
	w.mu.Lock()
	defer w.mu.Unlock()
	r := w.resource(name)
	r.removed.Store(true)
	delete(w.resources, name)
	for _, c := range r.connections {
		delete(w.connections, c.tag)
	}
	for id, k := range r.keys {
		delete(w.keys, id)
		left = append(left, *k)
	}
	return left
}

func (w *witness) missed(why string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, r := range w.resources {
		if r.listener != nil {
			r.listener.Missed(why)
		}
	}
}

func (w *witness) unattributed(server *node, n notification) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if k := w.keys[w.idOf(server, n)]; k != nil && k.resource.listener != nil {
		k.resource.listener.Missed("it is not known who changed " + n.key)
	}
}

func (w *witness) idOf(server *node, n notification) keyID {
	id := keyID{db: n.db, name: n.key}
	if w.independent {
		id.server = server.number + 1
	}
	return id
}

// changed takes account of a notification, and tells the listener of its resource.
func (w *witness) changed(server *node, n notification, c cause) {
	w.mu.Lock()
	defer w.mu.Unlock()
	id := w.idOf(server, n)
	change := store.Change{Entry: id.String(), Effect: n.effect(), Op: n.event, Server: id.server}
	k := w.keys[id]
	switch {
	case n.byServer() || c.from == &w.harness:
		if k == nil || k.server != server { // A replica only follows its primary.
			return
		}
		if c.from != nil {
			change.Effect, change.Op = history.Expired, "expired"
		}
	case c.from == nil || c.from.forgotten():
		return
	case !c.from.session.resource.has(n.key):
		c.from.session.strayed(change)
		return
	default:
		s := c.from.session
		if k == nil {
			k = &key{keyID: id, resource: s.resource}
			w.keys[id], s.resource.keys[id] = k, k
		}
		k.server = server
		k.written(change.Effect, c)
		change.By, change.Sent, change.Script = s.link, c.sent, c.origin == scriptOrigin
		if n.event == "expire" {
			change.Term = c.term()
		}
	}
	if change.Effect == history.Deleted || change.Effect == history.Expired {
		delete(w.keys, id)
		delete(k.resource.keys, id)
	}
	if k.resource.listener != nil {
		k.resource.listener.Changed(change)
	}
}

// has reports whether a key's name contains the resource. "/t4" is not in "/t42".
func (r *resource) has(key string) bool {
	for rest := key; strings.Contains(rest, r.name); {
		_, rest, _ = strings.Cut(rest, r.name)
		if rest == "" || rest[0] < '0' || rest[0] > '9' {
			return true
		}
	}
	return false
}

// strayed tells of a key outside the client's resource. One that is only ever added to, such as a
// counter of tokens that all locks share, is no part of a lock. The caller holds the witness's mutex.
func (s *session) strayed(change store.Change) {
	if listener := s.resource.listener; listener != nil && change.Effect != history.Added {
		listener.Strayed(s.link, change.Entry)
	}
}
