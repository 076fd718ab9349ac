package rediskey

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/lockpick/lockpick/internal/wait"
)

// Deadline is how long a key can be relied on whose time to live began no earlier than sent. It keeps
// back a tenth, for clocks that run at different rates and for the holder to stop in.
func Deadline(sent time.Time, ttl time.Duration) time.Time { return sent.Add(ttl - ttl/10) }

// Hold is one unbroken period of holding a key. It ends at its deadline, unless that is put off in time.
type Hold struct {
	token int64
	ctx   context.Context
	end   context.CancelCauseFunc

	mu       sync.Mutex
	deadline time.Time
	alarm    *time.Timer
}

// NewHold returns a hold that also ends with parent.
func NewHold(parent context.Context, token int64, deadline time.Time) *Hold {
	h := &Hold{token: token, deadline: deadline}
	h.ctx, h.end = context.WithCancelCause(parent)
	// A timer of its own, since a renewal may be stuck in the network when the deadline comes.
	h.alarm = time.AfterFunc(time.Until(deadline), func() { h.Valid() })
	return h
}

// Token returns the fencing token, or zero.
func (h *Hold) Token() int64 { return h.token }

// Context is cancelled when the hold ends.
func (h *Hold) Context() context.Context { return h.ctx }

// Valid reads the clock, since timers run late after a pause of the process.
func (h *Hold) Valid() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.valid()
}

func (h *Hold) valid() bool {
	if !time.Now().Before(h.deadline) {
		h.end(ErrLost)
	}
	return h.ctx.Err() == nil
}

// Release ends the hold, and reports whether it had lasted until now. It sends nothing.
func (h *Hold) Release() (lasted bool) {
	lasted = h.Valid()
	h.end(ErrReleased)
	h.alarm.Stop()
	return lasted
}

// Keep renews the hold every third of ttl, and returns when it has ended. Renew returns the new
// deadline, or ErrLost if the key is gone; after any other error it is soon called again.
func (h *Hold) Keep(ttl time.Duration, renew func() (time.Time, error)) {
	// A grant that came slowly has less time in hand, so the deadline sets the pace, not the reply.
	due := func() time.Duration {
		h.mu.Lock()
		defer h.mu.Unlock()
		return time.Until(h.deadline) - ttl*3/5
	}
	for pause := due(); wait.For(h.ctx, pause) == nil && h.Valid(); {
		switch deadline, err := renew(); {
		case err == nil:
			h.putOff(deadline)
			pause = due()
		case errors.Is(err, ErrLost):
			h.end(ErrLost)
		default:
			pause = backoff(ttl)
		}
	}
}

// putOff never revives a hold: someone may already have been told that it is over.
func (h *Hold) putOff(deadline time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.valid() {
		h.deadline = deadline
		h.alarm.Reset(time.Until(deadline))
	}
}
