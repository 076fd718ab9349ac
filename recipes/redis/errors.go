package redis

import "github.com/lockpick/lockpick/recipes/internal/rediskey"

// Calls also return their context's error, and refusals that time does not cure, such as a wrong
// password. Trouble with the network, and a failover, are never errors in themselves: calls keep
// trying until their context ends.
var (
	// ErrBusy means that a try found the lock taken.
	ErrBusy = rediskey.ErrBusy
	// ErrLost means that a hold ended before its release.
	ErrLost = rediskey.ErrLost
	// ErrReleased means that a hold was released.
	ErrReleased = rediskey.ErrReleased
	// ErrNotHeld means that a release had no acquire to undo. It has changed nothing.
	ErrNotHeld = rediskey.ErrNotHeld
	// ErrClosed means that the client has been closed.
	ErrClosed = rediskey.ErrClosed
)
