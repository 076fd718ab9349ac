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
		Promises: []recipes.Promise{recipes.Fair},
		Lacks:    []recipes.Feature{recipes.Timeout},
		Lease:    time.Second,
		Open:     openGoZooKeeper,
	}
}

type goZooKeeperLock struct {
	conn *zk.Conn
	lock *zk.Lock
	held atomic.Bool
}

func openGoZooKeeper(ctx context.Context, config recipes.Config) (recipes.Client, error) {
	connected := make(chan struct{})
	announce := sync.OnceFunc(func() { close(connected) })
	conn, _, err := zk.Connect(config.Servers, config.Lease,
		zk.WithLogger(silence{}),
		zk.WithMaxConnBufferSize(zkRequestBuffer),
		zk.WithMaxBufferSize(zkReplyBuffer),
		zk.WithEventCallback(func(event zk.Event) {
			if event.State == zk.StateHasSession {
				announce()
			}
		}),
	)
	if err != nil {
		return nil, err
	}
	select {
	case <-connected:
		return &goZooKeeperLock{conn: conn, lock: zk.NewLock(conn, config.Resource, zk.WorldACL(zk.PermAll))}, nil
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
	l.held.Store(true)
	return recipes.Grant{Held: true}, nil
}

// Check says yes until the release, since the Lock has no signal of loss.
func (l *goZooKeeperLock) Check(context.Context, recipes.Mode) (bool, error) {
	return l.held.Load(), nil
}

func (l *goZooKeeperLock) Release(context.Context, recipes.Mode) error {
	l.held.Store(false)
	// When the library says that nothing is held, there is nothing to try again.
	if err := l.lock.Unlock(); !errors.Is(err, zk.ErrNotLocked) {
		return err
	}
	return nil
}

func (l *goZooKeeperLock) Close() error {
	l.held.Store(false)
	l.conn.Close()
	return nil
}

type silence struct{}

func (silence) Printf(string, ...any) {}
