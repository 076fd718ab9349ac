package queue

import (
	"context"
	"sync"
)

// GroupHold is a hold on every lock of a group. It ends when any of them does.
type GroupHold struct {
	parts  []*Hold
	ctx    context.Context
	cancel context.CancelCauseFunc

	listening sync.Once
	revoked   chan struct{}
}

func newGroupHold(parts []*Hold) *GroupHold {
	h := &GroupHold{parts: parts, revoked: make(chan struct{})}
	// The last part is released first, so the context has ended before any lock is free.
	h.ctx, h.cancel = context.WithCancelCause(h.last().ctx)
	for _, part := range parts {
		context.AfterFunc(part.ctx, func() { h.cancel(context.Cause(part.ctx)) })
	}
	return h
}

// Token is that of the part granted last. Tokens are zxids, so it is the highest of them, and is
// below that of whoever has any of the locks next.
func (h *GroupHold) Token() int64 { return h.last().Token() }

// Valid reports whether every part is in force.
func (h *GroupHold) Valid() bool {
	part := firstEnded(h.parts)
	if part != nil {
		<-part.ctx.Done() // it may be a moment behind its claim's
		h.cancel(context.Cause(part.ctx))
	}
	return part == nil
}

// Context ends with the hold. Its cause says why.
func (h *GroupHold) Context() context.Context { return h.ctx }

// Revoked is closed once someone has asked for any of the locks.
func (h *GroupHold) Revoked() <-chan struct{} {
	h.listening.Do(func() {
		announce := sync.OnceFunc(func() { close(h.revoked) })
		for _, part := range h.parts {
			go func() {
				select {
				case <-part.Revoked():
					announce()
				case <-h.ctx.Done():
				}
			}()
		}
	})
	return h.revoked
}

func (h *GroupHold) last() *Hold { return h.parts[len(h.parts)-1] }

func firstEnded(parts []*Hold) *Hold {
	for _, part := range parts {
		if !part.Valid() {
			return part
		}
	}
	return nil
}
