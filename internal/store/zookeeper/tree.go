package zookeeper

import (
	"maps"
	"slices"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
)

// tree is the nodes that a resource's clients are known to have created. It tells a listener of each
// change to them.
//
// Replies on different connections can overtake each other. Their zxids show that, so that the last
// change told of a node is the last that happened to it.
type tree struct {
	listener store.Listener
	nodes    map[string]*knownNode
	ended    map[int64]store.Change // how each session that is over has lost its nodes
	// unmatched has the deletes of nodes that were not known, in case the reply to the create is still to come.
	unmatched map[string]deletion
}

type knownNode struct {
	creator *network.Link
	zxid    int64 // of its create
	session int64 // its owner, if it is ephemeral
	ttl     time.Duration
	unsure  bool // someone may have deleted it in a gap
}

type deletion struct {
	by   *write
	zxid int64
}

var expiry = store.Change{Effect: history.Expired, Op: "expired"}

func newTree(listener store.Listener) *tree {
	return &tree{
		listener:  listener,
		nodes:     map[string]*knownNode{},
		ended:     map[int64]store.Change{},
		unmatched: map[string]deletion{},
	}
}

func (t *tree) create(e edit, q *write, reply outcome) {
	if t.createdAfter(e.path, reply.zxid) {
		return
	}
	created := &knownNode{creator: q.by, zxid: reply.zxid, ttl: e.ttl}
	if e.ephemeral {
		created.session = reply.session
	}
	t.nodes[e.path] = created
	t.listener.Changed(store.Change{Entry: e.path, Effect: history.Added, Op: create, Term: e.ttl, By: q.by, Sent: q.sent})

	deleted := t.unmatched[e.path]
	delete(t.unmatched, e.path)
	end, sessionEnded := t.ended[created.session]
	switch {
	case deleted.zxid > reply.zxid:
		t.remove(e.path, deletedBy(deleted.by, deleteNode))
	case e.ephemeral && sessionEnded:
		t.remove(e.path, end)
	}
}

func (t *tree) setData(path string, q *write, zxid int64) {
	if t.createdAfter(path, zxid) {
		return
	}
	change := store.Change{Entry: path, Effect: history.Replaced, Op: setData, By: q.by, Sent: q.sent}
	if known := t.nodes[path]; known != nil {
		change.Term = known.ttl // Whoever sets a TTL node's data starts its time again.
		if known.creator == q.by {
			change.Effect = history.Renewed
		}
	}
	t.listener.Changed(change)
}

func (t *tree) delete(path string, q *write, zxid int64) {
	if t.createdAfter(path, zxid) {
		return
	}
	if t.nodes[path] == nil {
		if slices.Contains(q.toldDeleted, path) {
			return
		}
		t.unmatched[path] = deletion{by: q, zxid: zxid}
	}
	t.remove(path, deletedBy(q, deleteNode))
}

// foundGone takes a reply's proof that there was no node at path just before zxid. If one is known there,
// it went by the deleter's request, whose reply is still to come, or else its time ran out.
func (t *tree) foundGone(path string, zxid int64, deleter *write) {
	switch known := t.nodes[path]; {
	case known == nil || known.zxid > zxid:
	case deleter != nil:
		deleter.toldDeleted = append(deleter.toldDeleted, path)
		t.remove(path, deletedBy(deleter, deleteNode))
	case !known.unsure && (known.session != 0 || known.ttl > 0):
		t.remove(path, expiry)
	default:
		delete(t.nodes, path)
	}
}

func (t *tree) closed(q *write) { t.end(q.closes, deletedBy(q, closeSession)) }

func (t *tree) expired(session int64) { t.end(session, expiry) }

// end removes the ephemeral nodes of a session.
func (t *tree) end(session int64, how store.Change) {
	if _, already := t.ended[session]; already || session == 0 {
		return
	}
	t.ended[session] = how
	for _, path := range slices.Sorted(maps.Keys(t.nodes)) {
		if t.nodes[path].session == session {
			t.remove(path, how)
		}
	}
}

func (t *tree) missed(why string) {
	for _, known := range t.nodes {
		known.unsure = true
	}
	t.listener.Missed(why)
}

// wiped forgets every zxid, since the servers may now count from the start again.
func (t *tree) wiped() {
	for _, known := range t.nodes {
		known.zxid = 0
	}
	clear(t.unmatched)
	t.missed("a server's data was wiped")
}

// createdAfter reports whether the node now at path is newer than zxid. A change at that zxid was then
// to an earlier node, which has gone.
func (t *tree) createdAfter(path string, zxid int64) bool {
	known := t.nodes[path]
	return known != nil && known.zxid > zxid
}

func (t *tree) remove(path string, how store.Change) {
	delete(t.nodes, path)
	how.Entry = path
	t.listener.Changed(how)
}

func deletedBy(q *write, op string) store.Change {
	return store.Change{Effect: history.Deleted, Op: op, By: q.by, Sent: q.sent}
}
