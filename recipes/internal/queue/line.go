package queue

import (
	"context"
	"time"

	"github.com/lockpick/lockpick/recipes/internal/session"
)

// Steps are the parts of the protocol that a Claim puts together. See the methods of Ticket.
type Steps struct {
	Join     func(context.Context, *Ticket) error
	Look     func(context.Context, *Ticket) (View, error)
	Wait     func(context.Context, *Ticket, View) error
	Renew    func(context.Context, *Ticket) error
	Leave    func(context.Context, *Ticket) error
	Deadline func(*Ticket) time.Time // called from any goroutine
}

// Line is one client's way into the queue at a path.
type Line struct {
	Client *session.Client
	Dir    string
	Data   []byte // stored in each node
	Steps  Steps
}

// NewLine returns a line that takes the steps of Ticket as they are.
func NewLine(client *session.Client, dir string) Line {
	return Line{Client: client, Dir: dir, Steps: Steps{
		Join:     func(ctx context.Context, t *Ticket) error { return t.Join(ctx) },
		Look:     func(ctx context.Context, t *Ticket) (View, error) { return t.Look(ctx) },
		Wait:     func(ctx context.Context, t *Ticket, view View) error { return t.Wait(ctx, view) },
		Renew:    func(ctx context.Context, t *Ticket) error { return t.Renew(ctx) },
		Leave:    func(ctx context.Context, t *Ticket) error { return t.Leave(ctx) },
		Deadline: (*Ticket).Deadline,
	}}
}
