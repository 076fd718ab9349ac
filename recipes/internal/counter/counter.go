// Package counter is a linearizable number in one ZooKeeper node.
//
// An add is a write that is conditional on the version it read, so it can be repeated until it is
// answered and still count at most once. A repeat that is refused may have lost to its own first
// attempt, though, and so the node names the latest adds.
package counter

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// ErrUnknown means that an add may or may not have counted.
var ErrUnknown = errors.New("zk: the outcome of the add is unknown")

// The pause after a conflict is random, up to a limit that doubles between these.
const (
	firstBackoff = time.Millisecond
	maxBackoff   = 64 * time.Millisecond
)

// anyVersion makes a write unconditional. A node comes to have it after 2³² - 1 writes.
const anyVersion = -1

// Counter is one client's way to the counter at a path.
type Counter struct {
	client *session.Client
	path   string
	// Recall reports whether the add with this id is the one that replaced the version.
	Recall func(ctx context.Context, version int32, id uint64) (bool, error)
}

// New returns a counter whose node is made by the first add.
func New(client *session.Client, path string) *Counter {
	c := &Counter{client: client, path: path}
	c.Recall = c.recall
	return c
}

// Get returns a value that the counter had at some moment during the call.
func (c *Counter) Get(ctx context.Context) (int64, error) {
	now, err := c.read(ctx, true)
	return now.value, session.Except(err, zk.ErrNoNode)
}

// Add returns the value that it left. Any error but ErrUnknown means that it did nothing.
func (c *Counter) Add(ctx context.Context, delta int64) (int64, error) {
	for backoff := firstBackoff; ; backoff = min(2*backoff, maxBackoff) {
		from, err := c.read(ctx, false) // if it is stale, the write is refused
		switch {
		case errors.Is(err, zk.ErrNoNode):
			err = c.create(ctx)
		case err == nil:
			if err = c.write(ctx, from, delta); err == nil {
				return from.value + delta, nil
			}
			if errors.Is(err, errConflict) {
				err = wait.For(ctx, rand.N(backoff))
			}
		}
		if err != nil {
			return 0, err
		}
	}
}

var errConflict = errors.New("zk: another add came first")

func (c *Counter) write(ctx context.Context, from state, delta int64) error {
	if from.version == anyVersion {
		return fmt.Errorf("zk: the counter at %s has run out of versions", c.path)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	id := rand.Uint64()
	var attempts atomic.Int32
	_, err := session.Ask(ctx, c.client, func(conn *zk.Conn) (*zk.Stat, error) {
		attempts.Add(1)
		return conn.Set(c.path, from.next(delta, id), from.version)
	})
	conflict := errors.Is(err, zk.ErrBadVersion)
	refused := conflict || errors.Is(err, zk.ErrNoAuth) || errors.Is(err, zk.ErrNoNode)
	switch certain := refused && attempts.Load() == 1; {
	case certain && conflict:
		return errConflict
	case certain || err == nil:
		return err
	case conflict:
		var ours bool
		if ours, err = c.Recall(ctx, from.version, id); ours {
			return nil
		} else if err == nil {
			return errConflict
		}
	}
	return fmt.Errorf("%w: %w", ErrUnknown, err)
}

func (c *Counter) recall(ctx context.Context, version int32, id uint64) (bool, error) {
	now, err := c.read(ctx, true)
	if err != nil {
		return false, err
	}
	winner, ok := now.successor(version)
	if !ok {
		return false, errors.New("too many adds have followed it")
	}
	return winner == id, nil
}

// read returns the node's state. For a fresh one it first commits a transaction that changes
// nothing: whether or not its check holds, only a server that is in touch with a quorum and has
// applied every earlier write can answer it. A sync would not do, as a deposed leader answers that.
func (c *Counter) read(ctx context.Context, fresh bool) (state, error) {
	if err := session.CheckPath(c.path); err != nil {
		return state{}, err
	}
	return session.Ask(ctx, c.client, func(conn *zk.Conn) (state, error) {
		if fresh {
			if _, err := conn.Multi(&zk.CheckVersionRequest{Path: c.path, Version: anyVersion}); err != nil {
				return state{}, err
			}
		}
		data, stat, err := conn.Get(c.path)
		if err != nil {
			return state{}, err
		}
		return decode(data, stat.Version)
	})
}

func (c *Counter) create(ctx context.Context) error {
	_, err := session.Detach(ctx, c.client, func(s *session.Session) (struct{}, error) {
		return struct{}{}, s.Create(ctx, c.path, make([]byte, wordSize), zk.FlagPersistent)
	})
	return err
}
