package flawed

import (
	"context"
	"errors"
	"slices"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/queue"
)

// seat is the node whose owner holds a barging lock. The order of the line cannot say who does.
const seat = "seat"

// barging breaks fairness when two clients wait: the later one goes first.
func barging() recipes.Recipe {
	recipe := withSteps("zk-barging", "promises to be fair, but lets the newest waiter go first", func(steps *queue.Steps) {
		steps.Look, steps.Wait, steps.Leave = grabSeat, awaitAnyChange, leaveSeat
	})
	recipe.Promises = []recipes.Promise{recipes.Fair, recipes.Reentrant, recipes.Renewing}
	return recipe
}

func grabSeat(ctx context.Context, t *queue.Ticket) (queue.View, error) {
	view, err := t.Look(ctx)
	view.Ahead = seat
	if err != nil || slices.ContainsFunc(view.Children, func(child string) bool {
		place, ok := t.Kind.Rival(child)
		return child == seat || ok && place > t.Place
	}) {
		return view, err
	}
	err = t.Session.Retry(ctx, func(conn *zk.Conn) error {
		_, err := conn.Create(t.Path(seat), nil, zk.FlagEphemeral, t.Session.ACL())
		seated := err == nil
		if errors.Is(err, zk.ErrNodeExists) {
			seated, err = ownsSeat(conn, t)
		}
		if seated {
			view.Ahead = ""
		}
		return err
	})
	return view, err
}

func awaitAnyChange(ctx context.Context, t *queue.Ticket, view queue.View) error {
	disconnected := t.Session.Disconnected()
	var (
		stat    *zk.Stat
		changed <-chan zk.Event
	)
	err := t.Session.Retry(ctx, func(conn *zk.Conn) (err error) {
		_, stat, changed, err = conn.ChildrenW(t.Dir)
		return err
	})
	if err != nil || stat.Pzxid != view.Token {
		return err
	}
	return t.Session.Park(ctx, changed, disconnected)
}

func leaveSeat(ctx context.Context, t *queue.Ticket) error {
	err := t.Session.Retry(ctx, func(conn *zk.Conn) error {
		if seated, err := ownsSeat(conn, t); !seated {
			return err
		}
		return conn.Delete(t.Path(seat), -1)
	})
	if err != nil {
		return err
	}
	return t.Leave(ctx)
}

func ownsSeat(conn *zk.Conn, t *queue.Ticket) (bool, error) {
	if _, err := conn.Sync(t.Dir); err != nil {
		return false, err
	}
	exists, stat, err := conn.Exists(t.Path(seat))
	return err == nil && exists && stat.EphemeralOwner == conn.SessionID(), err
}
