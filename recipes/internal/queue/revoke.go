package queue

import (
	"context"
	"sync"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/recipes/internal/session"
)

// revokeMessage is what Curator writes to a holder's node, and looks for in its own.
const revokeMessage = "__REVOKE__"

// Revoke asks the present holders that the handle would wait for to release.
func (h Handle) Revoke(ctx context.Context) error {
	line := h.owner.line
	if err := session.CheckPath(line.Dir); err != nil {
		return err
	}
	children, err := session.Ask(ctx, line.Client, func(conn *zk.Conn) ([]string, error) {
		return session.SyncedChildren(conn, line.Dir)
	})
	if err != nil {
		return err
	}
	for _, holder := range h.kind.holders(children) {
		_, err := session.Ask(ctx, line.Client, func(conn *zk.Conn) (*zk.Stat, error) {
			return conn.Set(line.Dir+"/"+holder, []byte(revokeMessage), -1)
		})
		if err = session.Except(err, zk.ErrNoNode); err != nil {
			return err
		}
	}
	return nil
}

// holders returns the rivals whose turn it is.
func (k Kind) holders(children []string) (holders []string) {
	for _, child := range children {
		place, ok := k.Rival(child)
		if !ok {
			continue
		}
		theirs := k
		if _, reads := parse(child, readMarker); reads {
			theirs = Read
		} else if k.shared() {
			theirs = Write
		}
		if theirs.Ahead(children, place) == "" {
			holders = append(holders, child)
		}
	}
	return holders
}

// revocation is a claim's ear for requests to release. Until someone wants to hear, it sends nothing.
type revocation struct {
	once   sync.Once
	wanted chan struct{}
	asked  chan struct{} // closed once the request has been seen

	// These say when to listen again. They belong to the claim's goroutine.
	changed      <-chan zk.Event
	disconnected <-chan struct{}
}

func newRevocation() revocation {
	return revocation{wanted: make(chan struct{}, 1), asked: make(chan struct{})}
}

// Revoked is closed once someone has asked for the hold to be released.
func (h *Hold) Revoked() <-chan struct{} {
	r := &h.claim.revocation
	r.once.Do(func() { r.wanted <- struct{}{} })
	return r.asked
}

// listen reads the ticket's node, and watches it if the request is not there yet.
func (r *revocation) listen(ctx context.Context, t *Ticket) error {
	disconnected := t.Session.Disconnected()
	node, err := t.Session.Watch(ctx, t.Path(t.Name))
	r.changed, r.disconnected = nil, nil
	switch {
	case err != nil:
		return err
	case node.Changed == nil:
		return ErrEvicted
	case string(node.Data) == revokeMessage:
		close(r.asked)
	default:
		r.changed, r.disconnected = node.Changed, disconnected
	}
	return nil
}
