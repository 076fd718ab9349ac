package queue

import (
	"context"
	"errors"

	"github.com/lockpick/lockpick/recipes/internal/session"
)

var (
	// ErrBusy means that a try found someone ahead.
	ErrBusy = errors.New("zk: someone else is ahead")
	// ErrLost means that a hold can no longer be relied on.
	ErrLost = errors.New("zk: the hold was lost")
	// ErrReleased means that a hold was given up by its owner.
	ErrReleased = errors.New("zk: the hold was released")
)

// Claim is one wait for a turn, and the turn itself. A single goroutine makes all of its requests,
// from the create to the delete. So callers can stop waiting at any moment, and the clean-up
// still comes after whatever was in flight.
type Claim struct {
	line   Line
	kind   Kind
	try    bool
	ctx    context.Context // ends with the claim; the cause says why
	cancel context.CancelCauseFunc

	behind  chan struct{} // closed once a listing has shown someone ahead
	granted chan struct{} // closed once ticket and token are set
	ticket  *Ticket
	token   int64

	revocation revocation
	downgrade  chan struct{}
	downgraded *session.Outcome
	left       *session.Outcome
}

// Claim joins the line in the background. A try leaves again, with ErrBusy, rather than wait.
// The claim lasts until it is abandoned, fails, or loses its turn.
func (l Line) Claim(kind Kind, try bool) *Claim {
	c := &Claim{
		line: l, kind: kind, try: try,
		behind: make(chan struct{}), granted: make(chan struct{}), downgrade: make(chan struct{}, 1),
		downgraded: session.NewOutcome(), left: session.NewOutcome(), revocation: newRevocation(),
	}
	c.ctx, c.cancel = context.WithCancelCause(l.Client.Context())
	go c.run()
	return c
}

// Await returns nil once the turn has come, or else why it will not. The end of the context ends
// the wait, not the claim.
func (c *Claim) Await(ctx context.Context) error { return c.await(ctx, nil) }

// Poll is like Await, but returns ErrBusy once the claim is known to be behind someone.
func (c *Claim) Poll(ctx context.Context) error { return c.await(ctx, c.behind) }

func (c *Claim) await(ctx context.Context, behind <-chan struct{}) error {
	select {
	case <-c.granted:
	case <-behind:
	case <-c.ctx.Done():
	case <-ctx.Done():
	}
	switch {
	case isClosed(c.granted):
		return nil
	case c.ctx.Err() != nil:
		return context.Cause(c.ctx)
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		return ErrBusy
	}
}

// Abandon ends the claim at once. Its node is removed in the background.
func (c *Claim) Abandon() { c.cancel(ErrReleased) }

// Left waits until the claim has ended and its node is gone, or the server has refused to delete it.
func (c *Claim) Left(ctx context.Context) error { return c.left.Wait(ctx) }

func (c *Claim) run() {
	defer c.left.Set(nil)
	defer c.downgraded.Set(ErrLost)
	if err := session.CheckPath(c.line.Dir); err != nil {
		c.cancel(err)
		return
	}
	for c.ctx.Err() == nil {
		s, err := c.line.Client.Session(c.ctx)
		if err != nil {
			c.cancel(err)
			return
		}
		t := NewTicket(s, c.line.Dir, c.kind, c.line.Data)
		switch err := c.reach(t); {
		case err == nil:
			c.keep(t)
		case errors.Is(err, session.ErrEnded), errors.Is(err, ErrEvicted):
			// Nothing was granted, so nothing is lost but the place: queue again.
		default:
			c.cancel(err)
		}
		c.leave(t)
	}
}

// reach takes a ticket to the front of the line.
func (c *Claim) reach(t *Ticket) error {
	steps := c.line.Steps
	if err := steps.Join(c.ctx, t); err != nil {
		return err
	}
	for {
		view, err := steps.Look(c.ctx, t)
		switch {
		case err != nil:
			return err
		case view.Ahead == "":
			return c.grant(t, view.Token)
		case c.try:
			return ErrBusy
		case !isClosed(c.behind):
			close(c.behind)
		}
		if err := steps.Wait(c.ctx, t, view); err != nil {
			return err
		}
	}
}

func (c *Claim) leave(t *Ticket) {
	t.Session.CleanUp(t.Path(t.Name), func(ctx context.Context) error { return c.line.Steps.Leave(ctx, t) }, func(refusal error) {
		c.cancel(refusal)
		c.left.Set(refusal)
	})
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
