package main

import (
	"context"
	"errors"
	"io"
	"log"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

// sessionLock is one ephemeral node. It releases by closing its session, and opens another to acquire again.
type sessionLock struct {
	config recipes.Config
	path   string
	deaf   bool // it takes no notice of a lost connection

	session atomic.Pointer[lockSession]
}

var _ recipes.Lock = (*sessionLock)(nil)

// lockSession is a session, and whether it is believed to own the node.
type lockSession struct {
	*zk.Conn
	holds atomic.Bool
}

// connect returns the current session, or a new one once it is established.
func (l *sessionLock) connect(ctx context.Context) (*lockSession, error) {
	if session := l.session.Load(); session != nil {
		return session, nil
	}
	session := new(lockSession)
	onEvent := func(event zk.Event) {
		if event.State == zk.StateDisconnected && !l.deaf {
			session.holds.Store(false)
		}
	}
	conn, _, err := zk.Connect(l.config.Servers, l.config.Lease, zk.WithEventCallback(onEvent), zk.WithLogger(log.New(io.Discard, "", 0)))
	if err != nil {
		return nil, err
	}
	session.Conn = conn
	for conn.State() != zk.StateHasSession {
		if err := wait.For(ctx, time.Millisecond); err != nil {
			conn.Close()
			return nil, err
		}
	}
	l.session.Store(session)
	return session, nil
}

func (l *sessionLock) Acquire(ctx context.Context, _ recipes.Mode, timeout time.Duration) (recipes.Grant, error) {
	giveUp := time.Now().Add(timeout)
	session, err := l.connect(ctx)
	if err != nil {
		return recipes.Grant{}, err
	}
	for {
		_, err := session.Create(l.path, nil, zk.FlagEphemeral, zk.WorldACL(zk.PermAll))
		switch {
		case err == nil:
			session.holds.Store(true)
			return recipes.Grant{Held: true}, nil
		case !errors.Is(err, zk.ErrNodeExists):
			return recipes.Grant{}, errors.Join(err, l.Close()) // The session may own the node.
		case time.Now().After(giveUp):
			return recipes.Grant{}, nil
		}
		if err := wait.For(ctx, 2*pollPause); err != nil {
			return recipes.Grant{}, err
		}
	}
}

func (l *sessionLock) Check(context.Context, recipes.Mode) (bool, error) {
	session := l.session.Load()
	return session != nil && session.holds.Load(), nil
}

func (l *sessionLock) Release(context.Context, recipes.Mode) error { return l.Close() }

func (l *sessionLock) Close() error {
	if session := l.session.Swap(nil); session != nil {
		session.Close()
	}
	return nil
}
