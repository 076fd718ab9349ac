package zk

import "context"

// Hold is one unbroken period of holding a lock or leading. It is renewed in the background, and
// outlasts a brief loss of the connection. It is safe for concurrent use.
type Hold struct {
	hold grant
}

// grant is a hold on one lock, or on several.
type grant interface {
	Token() int64
	Valid() bool
	Context() context.Context
	Revoked() <-chan struct{}
}

func wrap(hold grant, err error) (*Hold, error) {
	if err != nil {
		return nil, err
	}
	return &Hold{hold}, nil
}

// Token returns the fencing token, which is greater than that of every earlier hold that conflicts
// with this one. A resource that refuses lower tokens than it has seen is safe even from a holder
// that froze just after calling Valid.
func (h *Hold) Token() int64 { return h.hold.Token() }

// Valid reports, without the network, whether the hold is still in force. It reads the clock, so it
// is right even straight after a pause of the process. Once false, it stays false.
func (h *Hold) Valid() bool { return h.hold.Valid() }

// Lost is closed when the hold ends, by loss or by release. When the holder is cut off, that is
// before its session can time out and anyone else be granted.
func (h *Hold) Lost() <-chan struct{} { return h.Context().Done() }

// Context is cancelled when the hold ends, and suits the work that the lock guards. Its
// [context.Cause] is [ErrLost], [ErrReleased] or [ErrClosed].
func (h *Hold) Context() context.Context { return h.hold.Context() }

// Revoked is closed once someone has asked for the lock with [Mutex.Revoke] or Curator's Revoker,
// even if that was before this call. It is only a request: the hold lasts until it is released.
// The first call sets a watch, so holders that never make it pay nothing.
func (h *Hold) Revoked() <-chan struct{} { return h.hold.Revoked() }
