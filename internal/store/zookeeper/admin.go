package zookeeper

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net"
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
			zk.WithHostProvider(new(rotation)), zk.WithDialer(dialAfresh), zk.WithLogger(log.New(io.Discard, "", 0)))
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

// dialAfresh hides from a server the last zxid that the client has seen. After a wipe the servers count
// from the start again, and would refuse the client for ever. It syncs before each read, so it needs no
// such protection from a server that lags.
func dialAfresh(network, addr string, timeout time.Duration) (net.Conn, error) {
	conn, err := net.DialTimeout(network, addr, timeout)
	if err != nil {
		return nil, err
	}
	return &freshConn{Conn: conn}, nil
}

// freshConn clears the zxid in its first write, which is the whole handshake.
type freshConn struct {
	net.Conn
	greeted bool
}

func (c *freshConn) Write(data []byte) (int, error) {
	const zxidAt, zxidSize = 4 + 4, 8 // after the frame's length and the protocol's version
	if !c.greeted {
		c.greeted, data = true, slices.Clone(data)
		clear(data[zxidAt : zxidAt+zxidSize])
	}
	return c.Conn.Write(data)
}

// refusals are the errors that asking again cannot cure.
var refusals = []error{zk.ErrInvalidPath, zk.ErrBadArguments, zk.ErrNoAuth}

// do repeats f until the servers have answered it.
func (a *admin) do(ctx context.Context, f func(*zk.Conn) error) error {
	conn, err := a.conn()
	if err != nil {
		return err
	}
	var last error
	err = store.Persist(ctx, func() error {
		last = f(conn)
		return except(last, refusals...)
	})
	return cmp.Or(err, last)
}

// except drops the errors that mean that there is nothing left to do.
func except(err error, harmless ...error) error {
	if slices.Contains(harmless, err) {
		return nil
	}
	return err
}

// stat returns nil for a node that does not exist.
func (a *admin) stat(ctx context.Context, path string) (stat *zk.Stat, err error) {
	err = a.do(ctx, func(conn *zk.Conn) error {
		if _, err := conn.Sync(path); err != nil {
			return err
		}
		found, latest, err := conn.Exists(path)
		if found && err == nil {
			stat = latest
		}
		return err
	})
	return stat, err
}

// sessionOf returns the session that owns a node, or zero. Containers and TTL nodes have no owner. The
// servers mark them with a negative number in that field, and a session's id starts with its server's small id.
func sessionOf(stat *zk.Stat) int64 { return max(stat.EphemeralOwner, 0) }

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
			nodes = append(nodes, node{todo[0], sessionOf(stat)})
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
