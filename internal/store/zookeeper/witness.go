package zookeeper

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
)

// witness learns what changes from the servers' replies to the clients. It reads a reply as soon as
// that arrives, so one that is then dropped, or whose client has hung up, still counts.
//
// No reply announces what the servers remove by themselves. It tells of a session or a TTL node that
// has run out once a later reply proves that, and never of an empty container.
type witness struct {
	watches sync.Map // of *watch, by resource
}

var _ store.Witness = (*ensemble)(nil)

func (w *witness) Watch(resource string, listener store.Listener) {
	w.watches.Store(resource, &watch{resource: resource, tree: newTree(listener)})
}

// replyPatience is how long after it was sent the reply to a delete is waited for.
const replyPatience = 500 * time.Millisecond

// CatchUp waits for the replies to the deletes that the servers have got. Another client, on another
// server, can hear of a delete and act on it before its own reply has come.
func (w *witness) CatchUp(ctx context.Context, resource string) {
	var awaited []*write
	w.update(resource, func(watched *watch) {
		watched.dropUnanswerable()
		for _, q := range watched.pending {
			if q.delivered && slices.ContainsFunc(q.edits, func(e edit) bool { return e.op == deleteNode }) {
				awaited = append(awaited, q)
			}
		}
	})
	for _, q := range awaited {
		select {
		case <-q.answered:
		case <-time.After(replyPatience - time.Since(q.sent)):
		case <-ctx.Done():
		}
	}
}

func (w *witness) forget(resource string) { w.watches.Delete(resource) }

// update calls f with the resource's watch locked, if there is one.
func (w *witness) update(resource string, f func(*watch)) {
	found, ok := w.watches.Load(resource)
	if !ok {
		return
	}
	watched := found.(*watch)
	watched.mu.Lock()
	defer watched.mu.Unlock()
	f(watched)
}

// wiped tells every listener that nodes may have gone with a server's data.
func (w *witness) wiped() {
	for resource := range w.watches.Range {
		w.update(resource.(string), func(watched *watch) { watched.tree.wiped() })
	}
}

// watch follows the writes of one resource's clients, from request to reply.
type watch struct {
	resource string

	mu      sync.Mutex
	pending []*write // unanswered, oldest first
	tree    *tree
}

func (w *watch) asked(q *write) {
	q.answered = make(chan struct{})
	w.pending = append(w.pending, q)
}

// delivered notes that a request has reached the server. A close counts from then: its reply may never come.
func (w *watch) delivered(m *network.Message) {
	i := slices.IndexFunc(w.pending, func(q *write) bool { return q.message == m })
	if i < 0 {
		return
	}
	q := w.pending[i]
	q.delivered = true
	if q.closes != 0 {
		w.pending = slices.Delete(w.pending, i, i+1)
		w.dropUnanswerable()
		w.tree.closed(q)
	}
}

func (w *watch) expired(session int64) {
	w.dropUnanswerable()
	w.tree.expired(session)
}

func (w *watch) answered(q *write, reply outcome) {
	if q.answered != nil { // It may have been sent before the watch began.
		defer close(q.answered)
	}
	w.pending = slices.DeleteFunc(w.pending, func(other *write) bool { return other == q })
	w.dropUnanswerable()
	if reply.result != network.OK {
		if reply.result == noNode && !q.multi && len(q.edits) == 1 && q.edits[0].op != create {
			w.tree.foundGone(q.edits[0].path, reply.zxid, w.deleter(q.edits[0].path))
		}
		return
	}
	for _, e := range q.edits {
		if e.op == create && len(reply.created) > 0 {
			e.path, reply.created = reply.created[0], reply.created[1:]
		}
		switch {
		case within(e.path, w.resource):
			w.apply(e, q, reply)
		case !within(w.resource, e.path) && !within(e.path, "/zookeeper"):
			w.tree.listener.Strayed(q.by, e.path)
		}
	}
}

func (w *watch) apply(e edit, q *write, reply outcome) {
	switch e.op {
	case create:
		w.tree.foundGone(e.path, reply.zxid, w.deleter(e.path))
		w.tree.create(e, q, reply)
	case setData:
		w.tree.setData(e.path, q, reply.zxid)
	case deleteNode:
		w.tree.delete(e.path, q, reply.zxid)
	}
}

// deleter returns the oldest request to delete a node that a server has got and has not answered, or nil.
func (w *watch) deleter(path string) *write {
	for _, q := range w.pending {
		if q.delivered && q.deletes(path) {
			return q
		}
	}
	return nil
}

// dropUnanswerable forgets the requests whose connections have ended. Those that had reached a server
// may have taken effect, which is a gap.
func (w *watch) dropUnanswerable() {
	w.pending = slices.DeleteFunc(w.pending, func(q *write) bool {
		ended := !slices.Contains(q.by.Conns(), q.conn)
		if ended && q.delivered {
			w.tree.missed("a connection ended before the reply to " + q.edits[0].op + " " + q.edits[0].path)
		}
		return ended
	})
}

// within reports whether path is root, or under it.
func within(path, root string) bool {
	rest, found := strings.CutPrefix(path, root)
	return found && (rest == "" || rest[0] == '/' || root == "/")
}
