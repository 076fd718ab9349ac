package shapes

import (
	"context"
	"time"
)

// protocol is what one shape says to its store. A client has one claim at a time, and never has two
// of take, wait, renew and free under way at once, so they may share state without a mutex.
type protocol struct {
	// take asks for the lock once. After a no, the store keeps nothing of the claim, unless queues is set.
	take func(context.Context, *claim) (bool, error)
	// free removes whatever the store has of the claim. It is repeated until it succeeds.
	free func(context.Context, *claim) error
	// term says how long a take or a renewal can be relied on, given when it was sent.
	term func(sent time.Time) term
	// close ends the client's connections, and so unblocks the other functions.
	close func() error
	// patience is how long one request to the store may take.
	patience time.Duration

	// The rest is optional.

	// queues says that a refused claim keeps a place in the store, and is used for the next take.
	queues bool
	// renew extends the claim, and reports whether the store still had it.
	renew func(context.Context, *claim) (bool, error)
	// wait returns when another take is worth a try, and at the latest about when limit has passed.
	// Without it, a waiter polls.
	wait func(ctx context.Context, limit time.Duration) error
	// stopWaiting is called at the end of an acquire, to drop what wait has set up.
	stopWaiting func()
	// verify asks the store whether it still has the claim. It may run beside the other functions.
	verify func(context.Context, *claim) (bool, error)
	// setDepth makes the lock reentrant. It records how many acquires are not yet released, and
	// reports whether the store still had the claim. It may run beside renew.
	setDepth func(ctx context.Context, c *claim, depth int) (bool, error)
}

// term is how long a hold is safe, and when to extend it.
type term struct{ expires, renewAt time.Time }

// leaseTerm is the term of a lease that starts no earlier than its request was sent. It keeps back a
// tenth, for clocks that run at different rates.
func leaseTerm(lease time.Duration) func(sent time.Time) term {
	return func(sent time.Time) term {
		return term{expires: sent.Add(lease - lease/10), renewAt: sent.Add(lease / 3)}
	}
}
