package zk

import (
	"github.com/lockpick/lockpick/recipes/internal/counter"
	"github.com/lockpick/lockpick/recipes/internal/queue"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// Calls also return their context's error, and the server's refusals as go-zookeeper names them.
// Trouble with the network is never an error in itself: calls keep trying until their context ends.
var (
	// ErrBusy means that a try found someone else holding, or ahead in line.
	ErrBusy = queue.ErrBusy
	// ErrLost means that a hold ended before its release.
	ErrLost = queue.ErrLost
	// ErrReleased means that a hold was released, or its latch closed.
	ErrReleased = queue.ErrReleased
	// ErrNotHeld means that a release had no acquire to undo. It has changed nothing.
	ErrNotHeld = queue.ErrNotHeld
	// ErrUpgrade means that an owner that only reads asked for the write lock.
	ErrUpgrade = queue.ErrUpgrade
	// ErrExhausted means that the path has used up ZooKeeper's 2³¹ sequence numbers. They start
	// again once it has been empty and is removed.
	ErrExhausted = queue.ErrExhausted
	// ErrUnknown means that an add may or may not have counted.
	ErrUnknown = counter.ErrUnknown
	// ErrClosed means that the client has been closed.
	ErrClosed = session.ErrClosed
)
