package queue

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/recipes/internal/session"
)

var (
	// ErrEvicted means that someone else has deleted the ticket's node.
	ErrEvicted = errors.New("zk: the lock node is gone")
	// ErrExhausted means that the path has run out of sequence numbers. They start again once the
	// path has been empty and is removed.
	ErrExhausted = errors.New("zk: the path has run out of sequence numbers")
)

// Ticket is one place in line, in one session. It is for one goroutine.
type Ticket struct {
	Session *session.Session
	Dir     string
	Kind    Kind
	Data    []byte
	ID      string // starts the node's name, so that the node can be found without the reply
	Name    string // of the node, once it is known
	Place   int64  // its sequence number

	inDoubt bool // a write went unanswered, so there may be nodes with this ID besides Name

	round   int32            // in a herd, the version that winning gave Dir
	watches *session.Watches // in a semaphore, on the nodes just ahead
}

// NewTicket returns a ticket that has not joined the line yet.
func NewTicket(s *session.Session, dir string, kind Kind, data []byte) *Ticket {
	if data == nil {
		data = []byte{} // Java clients trip over a node whose data is null
	}
	return &Ticket{Session: s, Dir: dir, Kind: kind, Data: data, ID: newID()}
}

// Path returns the full path of a child of the line.
func (t *Ticket) Path(child string) string { return t.Dir + "/" + child }

// Join gives the ticket exactly one node, whatever becomes of the replies.
func (t *Ticket) Join(ctx context.Context) error {
	for {
		if err := t.Create(ctx); !errors.Is(err, session.ErrInterrupted) {
			return err
		}
		nodes, err := t.find(ctx)
		if err != nil {
			return err
		}
		if len(nodes) > 0 {
			return t.adopt(nodes[0])
		}
	}
}

// Create makes the node, and its parents if need be. It returns session.ErrInterrupted when it
// cannot tell whether the node was made.
func (t *Ticket) Create(ctx context.Context) error {
	for {
		var created string
		err := t.write(ctx, func(conn *zk.Conn) (err error) {
			created, err = conn.Create(t.Path(t.ID+t.Kind.Marker), t.Data, zk.FlagEphemeralSequential, t.Session.ACL())
			return err
		})
		if err == nil {
			return t.adopt(strings.TrimPrefix(created, t.Path("")))
		}
		if !errors.Is(err, zk.ErrNoNode) {
			return err
		}
		if err := t.Session.MakeContainer(ctx, t.Dir); err != nil {
			return err
		}
	}
}

// Leave removes every node that the ticket made or may have made.
func (t *Ticket) Leave(ctx context.Context) error {
	var nodes []string
	if t.inDoubt {
		var err error
		if nodes, err = t.find(ctx); err != nil {
			return err
		}
	} else if t.Name != "" {
		nodes = []string{t.Name}
	}
	return t.Remove(ctx, nodes...)
}

// Remove deletes children of the line. One that is gone already counts as deleted: that is how a
// delete looks when it is repeated.
func (t *Ticket) Remove(ctx context.Context, children ...string) error {
	for _, child := range children {
		err := t.Session.Retry(ctx, func(conn *zk.Conn) error { return conn.Delete(t.Path(child), -1) })
		if err != nil && !errors.Is(err, zk.ErrNoNode) {
			return err
		}
	}
	return nil
}

// write makes a call that may create a node, once.
func (t *Ticket) write(ctx context.Context, call func(*zk.Conn) error) error {
	err := t.Session.Do(ctx, call)
	if errors.Is(err, session.ErrInterrupted) {
		t.inDoubt = true
	}
	return err
}

func (t *Ticket) adopt(name string) error {
	place, ok := parse(name, t.Kind.Marker)
	t.Name, t.Place = name, place
	if !ok {
		return ErrExhausted
	}
	return nil
}

// find returns the ticket's nodes. It syncs first, because the server that the session has moved
// to may not have applied the unanswered write yet.
func (t *Ticket) find(ctx context.Context) ([]string, error) {
	var children []string
	err := t.Session.Retry(ctx, func(conn *zk.Conn) (err error) {
		children, err = session.SyncedChildren(conn, t.Dir)
		return err
	})
	return slices.DeleteFunc(children, func(child string) bool { return !t.owns(child) }), err
}

func (t *Ticket) owns(child string) bool {
	return child == t.Name || t.ID != "" && strings.HasPrefix(child, t.ID)
}
