package queue

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// grant starts the turn, once there is enough time in hand to renew it. Waiters write nothing, so
// after a long wait that takes a renewal first.
func (c *Claim) grant(t *Ticket, token int64) error {
	for time.Until(c.line.Steps.Deadline(t)) < t.Session.Timeout()/5 {
		if err := wait.For(c.ctx, time.Until(t.Session.RenewAt())); err != nil {
			return err
		}
		if err := c.line.Steps.Renew(c.ctx, t); err != nil {
			return err
		}
	}
	c.ticket, c.token = t, token
	close(c.granted)
	return nil
}

// keep renews the turn until it ends.
func (c *Claim) keep(t *Ticket) {
	// A turn starts with ten times this in hand, so one that is briefer needs no guard or renewal.
	brief := t.Session.Timeout() / 50
	defer time.AfterFunc(brief, func() { c.guard(t) }).Stop()
	for {
		// The ceiling has every hold check its own node, even while others in the session keep the
		// deadline far off.
		pause := min(max(time.Until(t.Session.RenewAt()), brief), t.Session.Timeout()/3)

		var err error
		select {
		case <-c.ctx.Done():
			return
		case <-t.Session.Done():
			err = session.ErrEnded
		case <-time.After(pause):
			err = c.line.Steps.Renew(c.ctx, t)
		case <-c.revocation.wanted:
			err = c.revocation.listen(c.ctx, t)
		case <-c.revocation.changed:
			err = c.revocation.listen(c.ctx, t)
		case <-c.revocation.disconnected:
			err = c.revocation.listen(c.ctx, t)
		case <-c.downgrade:
			err = t.Downgrade(c.ctx)
			c.downgraded.Set(c.lostIfFatal(err))
		}
		// Any other refusal leaves the node in place, and the deadline decides.
		if err = c.lostIfFatal(err); err != nil && c.ctx.Err() == nil {
			c.line.Client.Logger().Warn("request refused while holding", "path", t.Path(t.Name), "error", err)
		}
	}
}

// lostIfFatal ends the turn if err shows that it is over, and then returns ErrLost in its place.
func (c *Claim) lostIfFatal(err error) error {
	if errors.Is(err, ErrEvicted) || errors.Is(err, session.ErrEnded) || errors.Is(err, context.Canceled) {
		c.lose()
		return ErrLost
	}
	return err
}

// lose ends the turn. Closing the client ends the session too, and is then the truer cause.
func (c *Claim) lose() {
	c.cancel(cmp.Or(context.Cause(c.line.Client.Context()), ErrLost))
}

// guard ends the turn on time. It cannot be left to keep, which is stuck in a request just when
// it matters.
func (c *Claim) guard(t *Ticket) {
	for c.valid() {
		select {
		case <-c.ctx.Done():
		case <-time.After(time.Until(c.line.Steps.Deadline(t))):
		}
	}
}

// valid reads the clock itself: after a pause of the process, the caller may run before guard does.
func (c *Claim) valid() bool {
	if !isClosed(c.granted) {
		return false
	}
	if deadline := c.line.Steps.Deadline(c.ticket); !time.Now().Before(deadline) {
		c.lose()
	}
	return c.ctx.Err() == nil
}

// Hold is a right that rests on a claim's turn, and ends with it at the latest.
type Hold struct {
	claim  *Claim
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// NewHold returns a hold that is valid once the turn has come.
func (c *Claim) NewHold() *Hold {
	ctx, cancel := context.WithCancelCause(c.ctx)
	return &Hold{claim: c, ctx: ctx, cancel: cancel}
}

// Token is the fencing token of a turn that has come.
func (h *Hold) Token() int64 { return h.claim.token }

// Valid reports whether the hold is in force. Once it has ended it stays ended.
func (h *Hold) Valid() bool { return h.claim.valid() && h.ctx.Err() == nil }

// Context ends with the hold. Its cause says why.
func (h *Hold) Context() context.Context { return h.ctx }
