package zk_test

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"time"

	gozk "github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store/storetest"
	"github.com/lockpick/lockpick/recipes/zk"
)

func TestConnectMovesOnFromASilentServer(t *testing.T) {
	w := newWorld(t)
	var dials atomic.Int32
	w.peer(short, zk.WithDialer(func(ctx context.Context, network, address string) (net.Conn, error) {
		if dials.Add(1) > 1 {
			return new(net.Dialer).DialContext(ctx, network, address)
		}
		silent, far := net.Pipe()
		w.Cleanup(func() { _ = far.Close() })
		return silent, nil
	}))
	w.that(dials.Load() > 1, "the dialer was not used")
}

func TestConnectFails(t *testing.T) {
	w := newWorld(t)
	line := storetest.Line(t, w.cluster, w.path)
	_, err := zk.Connect(w.ctx, nil, short)
	w.that(err != nil, "connected to no servers")
	_, err = zk.Connect(w.ctx, line.Addrs, 0)
	w.that(err != nil, "connected with no timeout")
	_, err = zk.Connect(w.ctx, line.Addrs, short, zk.WithAuth("unheard-of", nil))
	w.is(err, gozk.ErrAuthFailed)

	defer line.Stall()()
	ctx, cancel := context.WithTimeout(w.ctx, 50*time.Millisecond)
	defer cancel()
	_, err = zk.Connect(ctx, line.Addrs, short)
	w.is(err, context.DeadlineExceeded)
}

func TestCloseEndsHoldsAndWaits(t *testing.T) {
	w := newWorld(t)
	p := w.peer(long)
	hold := w.acquire(p.Mutex(w.path))
	parked, failed := p.parked(), make(chan error)
	go func() {
		_, err := p.Mutex(w.path).Acquire(w.ctx)
		failed <- err
	}()
	w.await(parked)

	w.is(p.Close(), nil)
	w.is(<-failed, zk.ErrClosed)
	w.is(context.Cause(hold.Context()), zk.ErrClosed)
	w.try(p.Mutex(w.path), zk.ErrClosed)
	w.try(w.peer(long).Mutex(w.path), nil)
}

func TestIdentityOutlivesConnectionAndSession(t *testing.T) {
	w := newWorld(t)
	p := w.peer(long, zk.WithAuth("digest", []byte("ann:secret")), zk.WithACL(gozk.DigestACL(gozk.PermAll, "ann", "secret")...))
	w.acquire(w.peer(long).Mutex(w.path)) // makes a parent that is open to all
	m := p.Mutex(w.path + "/private")
	hold := w.acquire(m)
	w.try(w.peer(long).Mutex(w.path+"/private"), gozk.ErrNoAuth)

	w.is(p.line.Expire(w.ctx, nil), nil)
	w.await(hold.Lost())
	w.is(m.Release(w.ctx), zk.ErrLost)
	dropped := p.drop(network.Reply, "create")
	w.acquire(m)
	w.await(dropped)
}
