package zookeeper

import (
	"slices"
	"time"

	"github.com/lockpick/lockpick/internal/network"
)

// edit is a whole request, or a part of a multi, that changes a node or checks its version.
type edit struct {
	op      string // create, setData, deleteNode or check
	path    string
	version int32 // that the node must have, unless this is a create

	// Of a create:
	ephemeral, sequential bool
	ttl                   time.Duration
}

// readCreate reads the body of a create of any sort.
func readCreate(op int32, r *reader) edit {
	const ephemeral, sequential, ephemeralSequential, sequentialWithTTL = 1, 2, 3, 6
	e := edit{op: create, path: r.string()}
	r.bytes()
	for acls := r.int32(); acls > 0 && len(*r) > 0; acls-- {
		r.int32()
		r.bytes()
		r.bytes()
	}
	mode := r.int32()
	e.ephemeral = mode == ephemeral || mode == ephemeralSequential
	e.sequential = mode == sequential || mode == ephemeralSequential || mode == sequentialWithTTL
	if op == opCreateTTL {
		e.ttl = time.Duration(r.int64()) * time.Millisecond
	}
	return e
}

// createdPaths reads the reply to a multi that succeeded, and returns the paths of the nodes that it created.
func createdPaths(r *reader) (paths []string) {
	const statSize = 68
	for len(*r) > 0 {
		op, done, _ := r.int32(), r.bool(), r.int32()
		if done {
			break
		}
		if opNames[op] == create {
			paths = append(paths, r.string())
		}
		if op == opCreateWithStat || opNames[op] == setData {
			r.take(statSize)
		}
	}
	return paths
}

// write is a request that may change nodes, by its edits or by closing its session.
type write struct {
	message  *network.Message
	by       *network.Link
	conn     *network.Conn
	sent     time.Time
	answered chan struct{} // closed once its reply has been taken in
	edits    []edit        // with no checks
	multi    bool
	closes   int64 // the id of the session that it closes, if any

	// The watch's mutex guards these.
	delivered   bool     // it has reached the server
	toldDeleted []string // the nodes whose deletion was told ahead of its reply
}

func (w *write) deletes(path string) bool {
	return slices.ContainsFunc(w.edits, func(e edit) bool { return e.op == deleteNode && e.path == path })
}

// outcome is what the reply to a write says.
type outcome struct {
	result  string
	zxid    int64
	session int64
	created []string // the real path of each create, which has its number if it is sequential
}
