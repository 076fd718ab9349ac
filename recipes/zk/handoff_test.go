package zk_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"testing"
	"time"

	gozk "github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/bench"
	"github.com/lockpick/lockpick/internal/store/storetest"
)

// BenchmarkHandoff compares how often the mutex and go-zookeeper's Lock change hands under full
// contention, through the proxies.
func BenchmarkHandoff(b *testing.B) {
	for _, clients := range []int{5, 200} {
		b.Run(fmt.Sprint(clients, "-clients"), func(b *testing.B) {
			bench.SideBySide(b, 9, "zk-fair/s", "go-zookeeper/s", contend(b, clients, ours), contend(b, clients, theirs))
		})
	}
}

// contend opens clients on a path of their own, and returns what measures one round of them.
func contend(b *testing.B, clients int, open func(*world, time.Duration) (cycle func() error)) func() float64 {
	const lease, round = 4 * time.Second, time.Second
	w := newWorld(b)
	cycles := make([]func() error, clients)
	for i := range cycles {
		cycles[i] = open(w, lease)
		w.is(cycles[i](), nil)
	}
	bench.Rate(b, round, cycles) // lets the servers' compilers warm up
	return func() float64 { return bench.Rate(b, round, cycles) }
}

func ours(w *world, timeout time.Duration) func() error {
	m := w.peer(timeout).Mutex(w.path)
	return func() error {
		if _, err := m.Acquire(context.Background()); err != nil {
			return err
		}
		return m.Release(context.Background())
	}
}

func theirs(w *world, timeout time.Duration) func() error {
	conn, _, err := gozk.Connect(storetest.Line(w, w.cluster, w.path).Addrs, timeout,
		gozk.WithLogger(log.New(io.Discard, "", 0)), gozk.WithMaxBufferSize(64<<10), gozk.WithMaxConnBufferSize(16<<10))
	w.is(err, nil)
	w.Cleanup(conn.Close)
	lock := gozk.NewLock(conn, w.path, gozk.WorldACL(gozk.PermAll))
	return func() error {
		if err := lock.Lock(); err != nil {
			return err
		}
		return lock.Unlock()
	}
}
