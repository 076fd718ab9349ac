package queue

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lockpick/lockpick/recipes/internal/session"
)

// Group is an owner of several mutexes, which it holds all or none of. It takes them in the order
// given, so groups that share locks must agree on one.
type Group struct {
	handles   []Handle
	acquiring gate
	hold      *GroupHold // the latest; guarded by acquiring
}

// NewGroup returns a group that holds nothing.
func NewGroup(client *session.Client, dirs []string) *Group {
	g := &Group{acquiring: make(gate, 1)}
	for _, dir := range dirs {
		g.handles = append(g.handles, NewOwner(NewLine(client, dir)).Handle(Lock))
	}
	return g
}

// Acquire waits for every lock. After an error, nothing more is held than before.
func (g *Group) Acquire(ctx context.Context) (*GroupHold, error) { return g.acquire(ctx, false) }

// TryAcquire returns ErrBusy rather than wait for someone else.
func (g *Group) TryAcquire(ctx context.Context) (*GroupHold, error) { return g.acquire(ctx, true) }

// Release undoes one acquire, as Handle.Release does.
func (g *Group) Release(ctx context.Context) error {
	if len(g.handles) == 0 {
		return ErrNotHeld
	}
	return releaseAll(ctx, g.handles)
}

func (g *Group) acquire(ctx context.Context, try bool) (*GroupHold, error) {
	if len(g.handles) == 0 {
		return nil, errors.New("zk: a multi-lock needs at least one path")
	}
	if err := g.acquiring.enter(ctx); err != nil {
		return nil, err
	}
	defer g.acquiring.exit()
	for {
		parts, err := g.collect(ctx, try)
		intact := firstEnded(parts) == nil
		if err == nil && intact {
			if g.hold == nil || !slices.Equal(g.hold.parts, parts) {
				g.hold = newGroupHold(parts)
			}
			return g.hold, nil
		}
		_ = releaseAll(ctx, g.handles[:len(parts)]) // what fails here goes on in the background
		if intact || ctx.Err() != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		// A part was lost on the way. Taking it again while holding later ones would break the order.
	}
}

// collect takes the locks in turn, and stops waiting if it loses one that it has.
func (g *Group) collect(ctx context.Context, try bool) (parts []*Hold, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for _, handle := range g.handles {
		part, err := handle.acquire(ctx, try)
		if err != nil {
			return parts, err
		}
		parts = append(parts, part)
		stop := context.AfterFunc(part.ctx, cancel)
		defer stop()
	}
	return parts, nil
}

// releaseAll starts every release before it waits for any. It begins with the last lock, whose not
// being held shows that the others belong to an acquire that is still under way.
func releaseAll(ctx context.Context, handles []Handle) (failure error) {
	var pending []*session.Outcome
	for _, handle := range slices.Backward(handles) {
		work, err := handle.exit()
		if errors.Is(err, ErrNotHeld) {
			return err
		}
		if failure = cmp.Or(failure, err); work != nil {
			pending = append(pending, work)
		}
	}
	for _, work := range pending {
		failure = cmp.Or(failure, work.Wait(ctx))
	}
	return failure
}
