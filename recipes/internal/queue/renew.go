package queue

import (
	"context"
	"errors"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/recipes/internal/session"
)

// Deadline is the time until which the ticket's node cannot expire.
func (t *Ticket) Deadline() time.Time { return t.Session.Deadline() }

// Renew moves the deadline on. A multi with nothing but a check goes through the quorum like any
// write, changes nothing, wakes no one, and fails with ErrEvicted if the node is gone.
func (t *Ticket) Renew(ctx context.Context) error { return t.commit(ctx, t.exists(t.Name)) }

// commit repeats a transaction until it is answered, and returns ErrEvicted if a condition fails.
func (t *Ticket) commit(ctx context.Context, ops ...any) error {
	return evicted(t.Session.Retry(ctx, func(conn *zk.Conn) error {
		_, err := conn.Multi(ops...)
		return err
	}))
}

func (t *Ticket) exists(child string) *zk.CheckVersionRequest {
	return &zk.CheckVersionRequest{Path: t.Path(child), Version: -1}
}

// Downgrade swaps a write node for a read node with the same sequence number, in one transaction.
// Readers just behind it may then go ahead, and writers still may not.
func (t *Ticket) Downgrade(ctx context.Context) error {
	name := t.ID + Read.Marker + digits(t.Name)
	for {
		err := t.write(ctx, func(conn *zk.Conn) error {
			_, err := conn.Multi(
				&zk.CreateRequest{Path: t.Path(name), Data: t.Data, Acl: t.Session.ACL(), Flags: zk.FlagEphemeral},
				&zk.DeleteRequest{Path: t.Path(t.Name), Version: -1},
			)
			return err
		})
		if err == nil || errors.Is(err, zk.ErrNodeExists) { // an unanswered attempt has done it
			t.Kind, t.Name = Read, name
			return nil
		}
		if !errors.Is(err, session.ErrInterrupted) {
			return evicted(err)
		}
	}
}
