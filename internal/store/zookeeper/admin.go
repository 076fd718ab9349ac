package zookeeper

import (
	"context"
	"errors"
	"io"
	"log"
	"slices"
	"sync"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/store"
)

const adminSession = 4 * time.Second

// admin is the harness's own client. No fault is aimed at its link.
type admin struct {
	addrs []string
	conn  func() (*zk.Conn, error)
}

func newAdmin(addrs []string) *admin {
	return &admin{addrs: addrs, conn: sync.OnceValues(func() (*zk.Conn, error) {
		conn, _, err := zk.Connect(addrs, adminSession,
			zk.WithHostProvider(new(rotation)), zk.WithLogger(log.New(io.Discard, "", 0)))
		return conn, err
	})}
}

func (a *admin) Close() {
	if conn, err := a.conn(); err == nil {
		go conn.Close() // It would wait for servers that may be down.
	}
}

// rotation tries the servers in turn, without the library's second of sleep after each round.
type rotation struct {
	addrs []string
	tries int
}

func (r *rotation) Init(addrs []string) error { r.addrs = addrs; return nil }
func (r *rotation) Len() int                  { return len(r.addrs) }
func (r *rotation) Connected()                { r.tries = 0 }

func (r *rotation) Next() (string, bool) {
	if r.tries++; r.tries > 1 {
		time.Sleep(20 * time.Millisecond)
	}
	r.addrs = append(r.addrs[1:], r.addrs[0])
	return r.addrs[0], r.tries%500 == 0 // The library notices its Close only in that sleep.
}

// do repeats f until the servers have answered it.
func (a *admin) do(ctx context.Context, f func(*zk.Conn) error) error {
	conn, err := a.conn()
	if err != nil {
		return err
	}
	return store.Persist(ctx, func() error { return f(conn) })
}

// except drops the errors that mean that there is nothing left to do.
func except(err error, harmless ...error) error {
	if slices.Contains(harmless, err) {
		return nil
	}
	return err
}

func (a *admin) exists(ctx context.Context, path string) (found bool) {
	_ = a.do(ctx, func(conn *zk.Conn) (err error) { // With no answer, it is not found.
		if _, err = conn.Sync(path); err == nil {
			found, _, err = conn.Exists(path)
		}
		return err
	})
	return found
}

type node struct {
	path  string
	owner int64
}

// walk lists root and all under it, parents first.
func (a *admin) walk(ctx context.Context, root string) (nodes []node, err error) {
	err = a.do(ctx, func(conn *zk.Conn) error {
		if _, err := conn.Sync(root); err != nil {
			return err
		}
		nodes = nil
		for todo := []string{root}; len(todo) > 0; todo = todo[1:] {
			children, stat, err := conn.Children(todo[0])
			if errors.Is(err, zk.ErrNoNode) {
				continue
			} else if err != nil {
				return err
			}
			nodes = append(nodes, node{todo[0], stat.EphemeralOwner})
			for _, child := range children {
				todo = append(todo, todo[0]+"/"+child)
			}
		}
		return nil
	})
	return nodes, err
}

func (a *admin) Create(ctx context.Context, resource string) error {
	return a.do(ctx, func(conn *zk.Conn) error {
		_, err := conn.Create(resource, nil, zk.FlagPersistent, zk.WorldACL(zk.PermAll))
		return except(err, zk.ErrNodeExists)
	})
}

func (a *admin) removeAll(ctx context.Context, resource string) error {
	nodes, err := a.walk(ctx, resource)
	for _, n := range slices.Backward(nodes) {
		err = errors.Join(err, a.do(ctx, func(conn *zk.Conn) error {
			return except(conn.Delete(n.path, -1), zk.ErrNoNode, zk.ErrNotEmpty)
		}))
	}
	return err
}
