package redis

import (
	"context"

	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

// Hold is one unbroken period of holding a lock. It lasts for nine tenths of the time to live from
// when its latest successful renewal was sent. It is safe for concurrent use.
type Hold rediskey.Hold

// Token returns zero, unless the client has [WithReplicas]. Then it is greater than that of every
// earlier hold, so a resource can turn away a holder that has been overtaken without knowing it.
func (h *Hold) Token() int64 { return (*rediskey.Hold)(h).Token() }

// Valid compares the clock with the hold's deadline, and sends nothing. Once false, it stays false.
func (h *Hold) Valid() bool { return (*rediskey.Hold)(h).Valid() }

// Lost is closed when the hold ends, by loss or by release. For a holder that is cut off, that is
// before its key expires; a key that someone deletes is missed at the next renewal.
func (h *Hold) Lost() <-chan struct{} { return h.Context().Done() }

// Context is for the work that the lock guards. It ends with the hold, and its [context.Cause] is
// then [ErrLost], [ErrReleased] or [ErrClosed].
func (h *Hold) Context() context.Context { return (*rediskey.Hold)(h).Context() }
