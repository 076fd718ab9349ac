package queue

import (
	"context"
	"errors"
	"path"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/recipes/internal/session"
)

// prize is the node that a herd races for.
const prize = "holder"

// NewHerd returns a line with no order, for tickets of the kind Receipt.
//
// Every winner's prize has the same name and version, so a delete cannot name its own. The transaction
// that wins therefore also writes the ticket's ID to the parent, which starts a new round: a release
// is conditional on the parent's version. And it makes a receipt, a node that only this ticket can
// have, because versions start again once the server has removed the empty parent.
func NewHerd(client *session.Client, dir string) Line {
	line := NewLine(client, dir)
	line.Steps.Join = func(context.Context, *Ticket) error { return nil }
	line.Steps.Look, line.Steps.Leave = race, returnPrize
	line.Steps.Renew = func(ctx context.Context, t *Ticket) error {
		return t.commit(ctx, t.exists(prize), t.exists(t.Name), t.sameRound())
	}
	return line
}

func race(ctx context.Context, t *Ticket) (View, error) {
	for {
		var results []zk.MultiResponse
		err := t.write(ctx, func(conn *zk.Conn) (err error) {
			results, err = conn.Multi(
				&zk.CreateRequest{Path: t.Path(prize), Data: t.Data, Acl: t.Session.ACL(), Flags: zk.FlagEphemeral},
				&zk.CreateRequest{Path: t.Path(t.ID + t.Kind.Marker), Data: t.Data, Acl: t.Session.ACL(), Flags: zk.FlagEphemeralSequential},
				&zk.SetDataRequest{Path: t.Dir, Data: []byte(t.ID), Version: -1},
			)
			return err
		})
		switch {
		case err == nil:
			return t.win(path.Base(results[1].String), results[2].Stat)
		case errors.Is(err, zk.ErrNodeExists):
			return t.recall(ctx)
		case errors.Is(err, zk.ErrNoNode):
			if err := t.Session.MakeContainer(ctx, t.Dir); err != nil {
				return View{}, err
			}
		case !errors.Is(err, session.ErrInterrupted):
			return View{}, err
		}
	}
}

// win takes the zxid of the winning transaction as the token.
func (t *Ticket) win(receipt string, parent *zk.Stat) (View, error) {
	t.Name, t.round = receipt, parent.Version
	return View{Token: parent.Mzxid}, nil
}

// recall finds out whether an attempt that went unanswered has won.
func (t *Ticket) recall(ctx context.Context) (View, error) {
	behind := View{Ahead: prize}
	if !t.inDoubt {
		return behind, nil
	}
	receipts, err := t.find(ctx)
	if len(receipts) == 0 {
		return behind, err
	}
	var (
		winner []byte
		parent *zk.Stat
	)
	err = t.Session.Retry(ctx, func(conn *zk.Conn) (err error) {
		winner, parent, err = conn.Get(t.Dir)
		return err
	})
	if err != nil {
		return View{}, evicted(err)
	}
	if string(winner) != t.ID {
		return View{}, ErrEvicted
	}
	return t.win(receipts[0], parent)
}

func returnPrize(ctx context.Context, t *Ticket) (err error) {
	if t.Name == "" {
		_, err = t.recall(ctx)
	}
	if t.Name != "" {
		err = t.commit(ctx, t.sameRound(),
			&zk.DeleteRequest{Path: t.Path(prize), Version: -1}, &zk.DeleteRequest{Path: t.Path(t.Name), Version: -1})
	}
	if errors.Is(err, ErrEvicted) || err == nil && t.inDoubt {
		return t.Leave(ctx) // a prize that was removed by force leaves its receipt behind
	}
	return err
}

func (t *Ticket) sameRound() *zk.CheckVersionRequest {
	return &zk.CheckVersionRequest{Path: t.Dir, Version: t.round}
}
