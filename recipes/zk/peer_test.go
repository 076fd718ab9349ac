package zk_test

import (
	"context"
	"errors"
	"io"
	"log"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	gozk "github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/storetest"
	"github.com/lockpick/lockpick/internal/store/zookeeper"
	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes/zk"
)

const (
	// long is a session timeout that no test outlasts, so a node that goes was deleted.
	long = 2 * time.Minute
	// short is for tests that wait for a timeout.
	short = 2 * time.Second
	// patience ends a test that would otherwise hang.
	patience = 20 * time.Second
)

func TestMain(m *testing.M) { storetest.Main(m) }

// world is one test's own path on the shared ensemble.
type world struct {
	testing.TB
	ctx     context.Context
	cluster *store.Cluster
	path    string
}

func newWorld(t testing.TB) *world { return newWorldOn(t, storetest.Cluster(t, zookeeper.Store)) }

func newWorldOn(t testing.TB, cluster *store.Cluster) *world {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return &world{t, ctx, cluster, cluster.Resource()}
}

// peer is a client with its own proxies.
type peer struct {
	*zk.Client
	line *store.Line
}

func (w *world) peer(timeout time.Duration, options ...zk.Option) peer {
	w.Helper()
	return w.peerOn(storetest.Line(w, w.cluster, w.path), timeout, options...)
}

func (w *world) peerOn(line *store.Line, timeout time.Duration, options ...zk.Option) peer {
	w.Helper()
	client, err := zk.Connect(w.ctx, line.Addrs, timeout, options...)
	w.is(err, nil)
	w.Cleanup(func() { w.is(client.Close(), nil) })
	return peer{client, line}
}

// raw returns a plain connection, for looking at nodes and meddling with them.
func (w *world) raw() *gozk.Conn {
	w.Helper()
	conn, _, err := gozk.Connect(storetest.Line(w, w.cluster, w.path).Addrs, long, gozk.WithLogger(log.New(io.Discard, "", 0)))
	w.is(err, nil)
	w.Cleanup(conn.Close)
	return conn
}

func (w *world) is(err, want error) {
	w.Helper()
	if !errors.Is(err, want) {
		w.Fatalf("got error %v, want %v", err, want)
	}
}

func (w *world) that(ok bool, otherwise string) {
	w.Helper()
	if !ok {
		w.Fatal(otherwise)
	}
}

func (w *world) await(done <-chan struct{}) {
	w.Helper()
	select {
	case <-done:
	case <-w.ctx.Done():
		w.Fatal("waited in vain")
	}
}

// locker is a mutex or a multi-lock.
type locker interface {
	Acquire(context.Context) (*zk.Hold, error)
	TryAcquire(context.Context) (*zk.Hold, error)
	Release(context.Context) error
}

func (w *world) acquire(m locker) *zk.Hold {
	w.Helper()
	hold, err := m.Acquire(w.ctx)
	w.is(err, nil)
	w.that(hold.Valid(), "a fresh hold is not valid")
	return hold
}

func (w *world) try(m locker, want error) {
	w.Helper()
	_, err := m.TryAcquire(w.ctx)
	w.is(err, want)
}

// queue starts an acquire, and returns once it waits. The function waits for the grant.
func (w *world) queue(p peer, m locker) (granted func() *zk.Hold) {
	w.Helper()
	return park(w, p, m.Acquire)
}

// park starts a call, and returns once the peer has set a watch. The function waits for the result.
func park[T any](w *world, p peer, call func(context.Context) (T, error)) func() T {
	w.Helper()
	parked, done := p.parked(), make(chan struct{})
	var (
		result T
		err    error
	)
	go func() {
		defer close(done)
		result, err = call(w.ctx)
	}()
	w.await(parked)
	return func() T {
		w.Helper()
		<-done
		w.is(err, nil)
		return result
	}
}

// owns waits until the peer has n nodes.
func (w *world) owns(p peer, n int) (nodes []string) {
	w.Helper()
	err := wait.Until(w.ctx, 10*time.Millisecond, func() (_ bool, err error) {
		nodes, err = p.line.Owns(w.ctx)
		return len(nodes) == n, err
	})
	if err != nil {
		w.Fatalf("owns %v, want %d nodes: %v", nodes, n, err)
	}
	return nodes
}

// parked is closed when the peer has next set a watch.
func (p peer) parked() <-chan struct{} {
	parked := make(chan struct{})
	announce := sync.OnceFunc(func() { close(parked) })
	p.line.Observe(func(m *network.Message) {
		if m.Waits {
			announce()
		}
	})
	return parked
}

// on calls f, once, just before the next such message that is no refusal is delivered.
func (p peer) on(kind, name string, f func(*network.Message)) (fired <-chan struct{}) {
	done := make(chan struct{})
	var seen atomic.Bool
	p.line.Intercept(func(m *network.Message) bool {
		if m.Kind == kind && m.Name == name && (kind != network.Reply || m.Result == network.OK) && !seen.Swap(true) {
			f(m)
			close(done)
		}
		return false
	})
	return done
}

// drop loses the next such message, with its connection.
func (p peer) drop(kind, name string) (fired <-chan struct{}) {
	return p.on(kind, name, func(m *network.Message) { m.Conn.Cut() })
}
