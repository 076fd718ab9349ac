package queue

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lockpick/lockpick/recipes/internal/session"
)

// NewSemaphore returns a line in which the first few tickets, of the kind Permit, all have their turn.
//
// A waiter watches as many of the nodes just ahead as there are permits. Its turn cannot come while
// they all remain, so it misses no holder's leaving that matters, and a release wakes only a few.
func NewSemaphore(client *session.Client, dir string, permits int) Line {
	line := NewLine(client, dir)
	if permits < 1 {
		line.Steps.Join = func(context.Context, *Ticket) error {
			return fmt.Errorf("zk: a semaphore needs at least one permit, not %d", permits)
		}
	}
	line.Steps.Look = func(ctx context.Context, t *Ticket) (View, error) {
		view, err := t.Look(ctx)
		if len(t.allAhead(view)) < permits {
			view.Ahead = ""
		}
		return view, err
	}
	line.Steps.Wait = func(ctx context.Context, t *Ticket, view View) error {
		return t.waitAny(ctx, t.allAhead(view)[:permits])
	}
	return line
}

// allAhead returns the rivals before the ticket, the nearest first.
func (t *Ticket) allAhead(view View) []string {
	ahead := slices.DeleteFunc(slices.Clone(view.Children), func(child string) bool {
		place, ok := t.Kind.Rival(child)
		return !ok || place >= t.Place
	})
	slices.SortFunc(ahead, func(a, b string) int { return cmp.Compare(digits(b), digits(a)) })
	return ahead
}

func (t *Ticket) waitAny(ctx context.Context, children []string) error {
	if t.watches == nil {
		t.watches = t.Session.NewWatches()
	}
	for _, child := range children {
		if t.watches.Has(child) {
			continue
		}
		node, err := t.Session.Watch(ctx, t.Path(child))
		if node.Changed == nil {
			return err
		}
		t.watches.Add(ctx, child, node.Changed)
	}
	return t.watches.Wait(ctx)
}
