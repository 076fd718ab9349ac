package zookeeper

import (
	"time"

	"github.com/lockpick/lockpick/internal/network"
)

// request is what a reply needs to know of its request.
type request struct {
	network.Meaning
	xid                    int32
	sent                   time.Time
	multi, watches, queues bool
	edits                  []edit
	write                  *write // what the witness was told of it, if anything
}

// readRequest reads a whole request.
func readRequest(r *reader) request {
	xid, op := r.int32(), r.int32()
	q := operation(op, r)
	if q.Name == multi {
		q = transaction(r)
	}
	q.xid, q.Kind, q.sent = xid, network.Request, time.Now()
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
		q.Subject, q.edits = e.path, []edit{e}
		q.Tentative, q.queues = e.ephemeral, e.ephemeral && e.sequential
		if !e.ephemeral {
			q.Name = createPersistent
		}
	case exists, getData, getChildren:
		q.Subject, q.watches = r.string(), r.bool()
	case setData:
		q.Subject = r.string()
		q.edits = []edit{{op: setData, path: q.Subject}}
		r.bytes()
		r.int32()
	case deleteNode:
		q.Subject = r.string()
		q.edits = []edit{{op: deleteNode, path: q.Subject}}
		r.int32()
	case check:
		q.Subject, q.Routine = r.string(), true
		r.int32()
	}
	return q
}

// transaction names a multi for its first change. One that only checks is a holder's renewal.
func transaction(r *reader) request {
	q := request{Meaning: network.Meaning{Name: multi}}
	for len(*r) > 0 {
		op, done, _ := r.int32(), r.bool(), r.int32()
		if done {
			break
		}
		part := operation(op, r)
		if len(q.edits) == 0 {
			q = part
		} else {
			q.edits = append(q.edits, part.edits...)
		}
	}
	q.multi = true
	return q
}
