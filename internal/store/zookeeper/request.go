package zookeeper

import (
	"slices"
	"time"

	"github.com/lockpick/lockpick/internal/network"
)

// request is what a reply needs to know of its request.
type request struct {
	network.Meaning
	xid           int32
	multi, queues bool
	reads         bool // it asks what a node has, or whether it exists
	watches       bool
	adds, removes []persistentWatch
	parts         []edit
	write         *write // what the witness was told of it, if anything
}

// edits returns the parts that change something.
func (q request) edits() []edit {
	return slices.DeleteFunc(slices.Clone(q.parts), func(e edit) bool { return e.op == check })
}

// readRequest reads a whole request.
func readRequest(r *reader) request {
	xid, op := r.int32(), r.int32()
	q := operation(op, r)
	if q.Name == multi {
		q = transaction(r)
	}
	q.xid, q.Kind, q.Sent = xid, network.Request, time.Now()
	q.Routine = q.Routine || q.Subject == configNode
	return q
}

// operation reads the body of a request, or of one part of a multi.
func operation(op int32, r *reader) (q request) {
	switch q.Name = nameOf(opNames, op); q.Name {
	case ping:
		q.Routine, q.Ping = true, true
	case create:
		e := readCreate(op, r)
		q.Subject, q.parts = e.path, []edit{e}
		q.Tentative, q.queues = e.ephemeral, e.ephemeral && e.sequential
		if !e.ephemeral {
			q.Name = createPersistent
		}
	case exists, getData, getChildren:
		q.Subject, q.watches, q.reads = r.string(), r.bool(), true
	case setData:
		q.Subject = r.string()
		r.bytes()
		q.parts = []edit{{op: setData, path: q.Subject, version: r.int32()}}
	case deleteNode, check:
		q.Subject, q.Routine = r.string(), q.Name == check
		q.parts = []edit{{op: q.Name, path: q.Subject, version: r.int32()}}
	case addWatch:
		q.Subject, q.watches = r.string(), true
		q.adds = addedWatches(q.Subject, r)
	case removeWatches:
		q.Subject = r.string()
		q.removes = removedWatches(q.Subject, r)
	case setWatches:
		q.adds = restoredWatches(r)
	case multiRead:
		r.take(4 + 1 + 4) // the header of its first part
		q.Subject, q.reads = r.string(), true
	case "sync", "getACL", "setACL", "checkWatches", "getEphemerals", "getAllChildrenNumber":
		q.Subject = r.string()
	}
	return q
}

// transaction names a multi for its first change. One that only checks is a holder's renewal.
func transaction(r *reader) request {
	q := request{Meaning: network.Meaning{Name: multi}}
	var parts []edit
	for len(*r) > 0 {
		op, done, _ := r.int32(), r.bool(), r.int32()
		if done {
			break
		}
		part := operation(op, r)
		parts = append(parts, part.parts...)
		if q.Name == multi || q.Name == check {
			q = part
		}
	}
	q.multi, q.parts = true, parts
	return q
}
