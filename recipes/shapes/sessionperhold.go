package shapes

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// sessionPerHold has no connection while it is idle. An acquire opens a session and queues an
// ephemeral node in it, and closing the session is what releases the lock.
func sessionPerHold() recipes.Recipe {
	return onZooKeeper(recipes.Recipe{
		Name:     "shape-zk-session",
		About:    "opens a ZooKeeper session for each hold, and closes it to release",
		Promises: []recipes.Promise{recipes.Fair, recipes.Renewing},
	}, func(_ context.Context, config recipes.Config) (protocol, error) {
		q := &sessionQueue{config: config}
		return protocol{
			queues: true,
			take:   q.take,
			wait:   q.wait,
			renew:  func(ctx context.Context, _ *claim) (bool, error) { return confirmNode(ctx, q.session, q.node) },
			term:   func(time.Time) term { return sessionTerm(q.session) },
			free:   q.free,
			close:  q.close,
		}, nil
	})
}

// sessionQueue is a client's place in the queue, and the session that owns it.
type sessionQueue struct {
	config  recipes.Config
	client  atomic.Pointer[session.Client]
	session *session.Session
	receipt *closeReceipt
	node    string
	ahead   string // the node just before it, as of the last take
	lingers bool   // the node may exist, since no server confirmed the close of its session
}

func (q *sessionQueue) take(ctx context.Context, c *claim) (bool, error) {
	if q.session == nil {
		if err := q.join(ctx, c); err != nil {
			return false, err
		}
	}
	var names []string
	err := q.session.Retry(ctx, func(conn *zk.Conn) (err error) {
		names, _, err = conn.Children(q.config.Resource)
		return err
	})
	if err != nil {
		return false, err
	}
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(sequence(a), sequence(b)) })
	switch place := slices.Index(names, path.Base(q.node)); place {
	case -1:
		return false, errLost
	case 0:
		return confirmNode(ctx, q.session, q.node)
	default:
		q.ahead = path.Join(q.config.Resource, names[place-1])
		return false, nil
	}
}

// sequence is the number, padded with zeros, that the server put after the token in a node's name.
func sequence(name string) string {
	_, number, _ := strings.Cut(name, "-")
	return number
}

// join opens a session and queues a node. A create whose reply is lost is not repeated, since
// closing the session undoes it.
func (q *sessionQueue) join(ctx context.Context, c *claim) error {
	q.receipt, q.ahead = new(closeReceipt), ""
	config := sessionConfig(q.config)
	config.Dial = q.receipt.dial
	client, err := session.Connect(ctx, config)
	if err != nil {
		return err
	}
	q.client.Store(client)
	if q.session, err = client.Session(ctx); err != nil {
		return err
	}
	for {
		err := q.session.Do(ctx, func(conn *zk.Conn) (err error) {
			prefix := path.Join(q.config.Resource, c.token+"-")
			q.node, err = conn.Create(prefix, nil, zk.FlagEphemeralSequential, q.session.ACL())
			return err
		})
		if !errors.Is(err, zk.ErrNoNode) {
			return err
		}
		if err := q.session.Create(ctx, q.config.Resource, nil, zk.FlagPersistent); err != nil {
			return err
		}
	}
}

func (q *sessionQueue) wait(ctx context.Context, limit time.Duration) error {
	if q.ahead == "" {
		return errLost // The node was first in line, and then went with its session.
	}
	watching, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	ahead, err := q.session.Watch(watching, q.ahead)
	if err != nil || ahead.Changed == nil {
		return err
	}
	return awaitChange(ctx, q.session, ahead.Changed, limit)
}

// free closes the session. A close that is lost would leave the node for a whole timeout, or longer
// if the leader changes, so the node is then deleted from another session.
func (q *sessionQueue) free(ctx context.Context, c *claim) error {
	if q.session != nil {
		// Wait for a connection to send the close on. No request of an earlier one can take effect then.
		err := q.session.Do(ctx, func(*zk.Conn) error { return nil })
		if err != nil && !errors.Is(err, session.ErrEnded) {
			return err
		}
		q.session, q.lingers = nil, err == nil
	}
	if err := q.close(); err != nil {
		return err
	}
	if q.lingers && !q.receipt.received.Load() {
		if err := q.deleteLeftover(ctx, c); err != nil {
			return err
		}
	}
	q.lingers = false
	return nil
}

func (q *sessionQueue) deleteLeftover(ctx context.Context, c *claim) error {
	client, err := session.Connect(ctx, sessionConfig(q.config))
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }() // This session owns nothing.
	_, err = session.Ask(ctx, client, func(conn *zk.Conn) (struct{}, error) {
		names, err := session.SyncedChildren(conn, q.config.Resource)
		ours := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, c.token) })
		if ours >= 0 {
			err = conn.Delete(path.Join(q.config.Resource, names[ours]), -1)
		}
		return struct{}{}, session.Except(err, zk.ErrNoNode)
	})
	return err
}

func (q *sessionQueue) close() error {
	if client := q.client.Load(); client != nil {
		return client.Close()
	}
	return nil
}
