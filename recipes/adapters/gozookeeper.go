package adapters

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/recipes"
)

// The library's default is two buffers of 1.5 MB for each client.
const (
	zkRequestBuffer = 16 << 10
	zkReplyBuffer   = 64 << 10 // a listing of about 1,100 waiters
)

func goZooKeeper() recipes.Recipe {
	return recipes.Recipe{
		Name:     "go-zookeeper",
		About:    "the Lock of github.com/go-zookeeper/zk, unmodified",
		Store:    "zookeeper",
		Kind:     recipes.Mutex,
		Promises: []recipes.Promise{recipes.Fair, recipes.Renewing},
		Lacks:    []recipes.Feature{recipes.Timeout},
		Lease:    time.Second,
		Open:     openGoZooKeeper,
	}
}

type goZooKeeperLock struct {
	conn    *zk.Conn
	path    string
	lock    *zk.Lock
	session int64 // the one that the latest grant came in
	held    atomic.Bool
}

func (l *goZooKeeperLock) newLock() *zk.Lock {
	return zk.NewLock(l.conn, l.path, zk.WorldACL(zk.PermAll))
}

func openGoZooKeeper(ctx context.Context, config recipes.Config) (recipes.Client, error) {
	l := &goZooKeeperLock{path: config.Resource}
	connected := make(chan struct{})
	announce := sync.OnceFunc(func() { close(connected) })
	conn, _, err := zk.Connect(config.Servers, config.Lease,
		zk.WithLogger(silence{}),
		zk.WithMaxConnBufferSize(zkRequestBuffer),
		zk.WithMaxBufferSize(zkReplyBuffer),
		zk.WithEventCallback(func(event zk.Event) {
			switch {
			case event.Type != zk.EventSession:
			case event.State == zk.StateHasSession:
				announce()
			default:
				l.held.Store(false)
			}
		}),
	)
	if err != nil {
		return nil, err
	}
	select {
	case <-connected:
		l.conn = conn
		l.lock = l.newLock()
		return l, nil
	case <-ctx.Done():
		go conn.Close() // it waits a second for a reply that will not come
		return nil, fmt.Errorf("connect to %v: %w", config.Servers, ctx.Err())
	}
}

// Acquire blocks until the library returns: it has no way to give up but closing the connection.
func (l *goZooKeeperLock) Acquire(context.Context, recipes.Mode, time.Duration) (recipes.Grant, error) {
	if err := l.lock.Lock(); err != nil {
		return recipes.Grant{}, err
	}
	l.session = l.conn.SessionID()
	l.held.Store(true)
	if l.conn.State() != zk.StateHasSession { // The callback may have been told already.
		l.held.Store(false)
	}
	return recipes.Grant{Held: true}, nil
}

// Check says yes from the grant until the release, or until the connection reports a disconnect or an
// expiry. The Lock itself has no signal of loss.
func (l *goZooKeeperLock) Check(context.Context, recipes.Mode) (bool, error) {
	return l.held.Load(), nil
}

func (l *goZooKeeperLock) Release(context.Context, recipes.Mode) error {
	l.held.Store(false)
	switch err := l.lock.Unlock(); {
	case err == nil, errors.Is(err, zk.ErrNotLocked): // With nothing held, there is nothing to try again.
		return nil
	case l.conn.SessionID() != l.session:
		// The connection has reported an expiry. The node went with that session, and so does its Lock.
		l.lock = l.newLock()
		return nil
	default:
		return err
	}
}

func (l *goZooKeeperLock) Close() error {
	l.held.Store(false)
	l.conn.Close()
	return nil
}

type silence struct{}

func (silence) Printf(string, ...any) {}
