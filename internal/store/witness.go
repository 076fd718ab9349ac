package store

import (
	"context"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/network"
)

// Witness tells what really changes in the store, whatever the clients believe.
type Witness interface {
	// Watch has the listener told of the resource, in the store's own order, until the resource is removed.
	Watch(resource string, listener Listener)
	// CatchUp returns once the resource's listener has been told of every change so far, or of a gap.
	CatchUp(ctx context.Context, resource string)
}

// Listener is told what a Witness sees of one resource. Its methods must not block.
type Listener interface {
	Changed(Change)
	// Missed says that changes may have gone unseen, and why.
	Missed(why string)
	// Strayed says that a client of the resource has written an entry that is not under it.
	Strayed(by *network.Link, entry string)
}

// Change is something that happened to a key or a node.
type Change struct {
	Entry  string // the key or node
	Effect history.Effect
	Op     string        // what the store calls that, such as "del" or "zadd"
	Script bool          // a script did it
	Term   time.Duration // the time to live that was set
	// Server numbers, from 1, the one of several independent servers that has the entry.
	Server int

	By   *network.Link // of the client whose request made the change; nil if the store did
	Sent time.Time     // when that request left the client
}
