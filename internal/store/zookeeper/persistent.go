package zookeeper

import (
	"path"
	"slices"
)

// persistentWatch is a watch that stays after it has fired, so its client reads again with no watch flag.
type persistentWatch struct {
	path      string
	recursive bool
}

// persistentWatches are those of one connection. A client sets them again on its next.
type persistentWatches []persistentWatch

// cover reports whether the client would be told that a node has been deleted.
func (p persistentWatches) cover(node string) bool {
	for _, w := range p {
		if w.path == node || w.path == path.Dir(node) || w.recursive && within(node, w.path) {
			return true
		}
	}
	return false
}

// after returns the watches once a request has succeeded.
func (p persistentWatches) after(q request) persistentWatches {
	kept := slices.DeleteFunc(p, func(w persistentWatch) bool {
		return slices.Contains(q.removes, w) || slices.Contains(q.adds, w)
	})
	return append(kept, q.adds...)
}

// addedWatches reads the mode of an addWatch.
func addedWatches(node string, r *reader) []persistentWatch {
	const recursive = 1
	return []persistentWatch{{node, r.int32() == recursive}}
}

// removedWatches reads the type of a removeWatches.
func removedWatches(node string, r *reader) []persistentWatch {
	const all, persistent, recursive = 3, 4, 5
	switch r.int32() {
	case all:
		return []persistentWatch{{node, false}, {node, true}}
	case persistent:
		return []persistentWatch{{node, false}}
	case recursive:
		return []persistentWatch{{node, true}}
	}
	return nil
}

// restoredWatches reads a setWatches. Its older form ends before the persistent ones.
func restoredWatches(r *reader) (watches []persistentWatch) {
	r.int64()   // the last zxid seen
	r.strings() // the one-shot watches on data,
	r.strings() // on existence
	r.strings() // and on children
	for _, recursive := range []bool{false, true} {
		for _, node := range r.strings() {
			watches = append(watches, persistentWatch{node, recursive})
		}
	}
	return watches
}
