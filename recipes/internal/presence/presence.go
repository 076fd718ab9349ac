// Package presence keeps ephemeral nodes in place across sessions, and follows those of others.
package presence

import (
	"context"
	"errors"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// Node is an ephemeral node that exists whenever its client has a session. As with a claim on a
// lock, one goroutine makes all of its requests, so the clean-up comes after whatever was in flight.
type Node struct {
	client *session.Client
	path   string
	data   []byte
	cancel context.CancelFunc

	placed, removed *session.Outcome
}

// Keeper looks after a node in one session. It returns when that or the context ends, or the
// server refuses.
type Keeper func(ctx context.Context, n *Node, s *session.Session) error

// Place returns once the node exists in the client's session. After an error it is removed in the
// background. The keeper is normally Keep.
func Place(ctx context.Context, client *session.Client, path string, data []byte, keep Keeper) (*Node, error) {
	life, cancel := context.WithCancel(client.Context())
	n := &Node{client, path, data, cancel, session.NewOutcome(), session.NewOutcome()}
	go n.run(life, keep)
	if err := n.placed.Wait(ctx); err != nil {
		cancel()
		return nil, err
	}
	return n, nil
}

// Remove ends the node for good. If the context ends first, that goes on in the background.
func (n *Node) Remove(ctx context.Context) error {
	n.cancel()
	return n.removed.Wait(ctx)
}

// Keep makes the node, and makes it again whenever it goes.
//
// One that belongs to another session, such as ours from before, would vanish with that session, so
// it does not count. It is not taken over either, or two live owners would do that to each other
// without end.
func Keep(ctx context.Context, n *Node, s *session.Session) error {
	for {
		disconnected := s.Disconnected()
		if err := s.Create(ctx, n.path, n.data, zk.FlagEphemeral); err != nil {
			return err
		}
		found, err := s.Watch(ctx, n.path)
		if found.Changed != nil {
			if s.Owns(found.Stat) {
				n.placed.Set(nil)
			}
			err = s.Park(ctx, found.Changed, disconnected)
		}
		if err != nil {
			return err
		}
	}
}

func (n *Node) run(ctx context.Context, keep Keeper) {
	defer n.removed.Set(nil)
	defer n.placed.Set(session.ErrClosed)
	_ = n.client.Each(ctx, func(s *session.Session) error { // it ends with the node or the client
		for ctx.Err() == nil {
			err := keep(ctx, n, s)
			if errors.Is(err, session.ErrEnded) {
				return err
			}
			if ctx.Err() == nil {
				n.client.Logger().Warn("cannot keep a node", "path", n.path, "error", err)
				n.placed.Set(err)
				_ = wait.For(ctx, s.Timeout()/3) // the loop looks at the context next
			}
		}
		s.CleanUp(n.path, func(ctx context.Context) error { return n.delete(ctx, s) }, n.removed.Set)
		return nil
	})
}

// delete asks for the owner before every attempt, as the name may have passed to someone else. It
// syncs first, because this server may not have applied an unanswered create yet.
func (n *Node) delete(ctx context.Context, s *session.Session) error {
	err := s.Retry(ctx, func(conn *zk.Conn) error {
		if _, err := conn.Sync(n.path); err != nil {
			return err
		}
		exists, stat, err := conn.Exists(n.path)
		if err != nil || !exists || !s.Owns(stat) {
			return err
		}
		return conn.Delete(n.path, -1)
	})
	// No node was ever made at a path that the library refuses to send.
	return session.Except(session.Except(err, zk.ErrNoNode), zk.ErrInvalidPath)
}
