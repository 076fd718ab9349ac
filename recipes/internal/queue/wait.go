package queue

import (
	"context"
	"errors"
	"slices"

	"github.com/go-zookeeper/zk"
)

// View is the line as one listing showed it.
type View struct {
	Children []string
	Ahead    string // the child to wait for, or "" if it is the ticket's turn
	// Token is the zxid of the last change to the children. A turn comes only after the deletion
	// of every earlier rival, so it exceeds their tokens, even if the parent has been made anew.
	Token int64
}

// Look lists the line. It returns ErrEvicted if the ticket's own node is not in it.
func (t *Ticket) Look(ctx context.Context) (View, error) {
	var (
		children []string
		stat     *zk.Stat
	)
	err := t.Session.Retry(ctx, func(conn *zk.Conn) (err error) {
		children, stat, err = conn.Children(t.Dir)
		return err
	})
	if err != nil {
		return View{}, evicted(err)
	}
	if !slices.Contains(children, t.Name) {
		return View{}, ErrEvicted
	}
	if t.inDoubt {
		// Should an unanswered create have landed after the search for it, we would wait for ourselves.
		twin := slices.IndexFunc(children, func(child string) bool { return child != t.Name && t.owns(child) })
		if twin >= 0 {
			if err := t.Remove(ctx, children[twin]); err != nil {
				return View{}, err
			}
			return t.Look(ctx)
		}
	}
	return View{Children: children, Ahead: t.Kind.Ahead(children, t.Place), Token: stat.Pzxid}, nil
}

// Wait returns when it is worth looking again: the node ahead has changed, or the connection was
// lost and the watch may have been lost with it.
func (t *Ticket) Wait(ctx context.Context, view View) error {
	disconnected := t.Session.Disconnected()
	ahead, err := t.Session.Watch(ctx, t.Path(view.Ahead))
	if ahead.Changed == nil {
		return err
	}
	return t.Session.Park(ctx, ahead.Changed, disconnected)
}

// evicted reads the error of a request that needs the ticket's node.
func evicted(err error) error {
	if errors.Is(err, zk.ErrNoNode) || errors.Is(err, zk.ErrBadVersion) {
		return ErrEvicted
	}
	return err
}
