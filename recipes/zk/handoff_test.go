package zk_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	gozk "github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/store/storetest"
)

// BenchmarkHandoff times one acquire and release under full contention, through the proxies.
func BenchmarkHandoff(b *testing.B) {
	for _, timeout := range []time.Duration{10 * time.Second, time.Second} {
		for _, clients := range []int{5, 200} {
			name := fmt.Sprintf("timeout=%v/clients=%d/", timeout, clients)
			b.Run(name+"zk-fair", func(b *testing.B) { contend(b, clients, timeout, ours) })
			b.Run(name+"go-zookeeper", func(b *testing.B) { contend(b, clients, timeout, theirs) })
		}
	}
}

type contender func(w *world, timeout time.Duration) (cycle func() error)

func contend(b *testing.B, clients int, timeout time.Duration, open contender) {
	w := newWorld(b)
	var (
		left    atomic.Int64
		running sync.WaitGroup
	)
	left.Store(int64(b.N))
	cycles := make([]func() error, clients)
	for i := range cycles {
		cycles[i] = open(w, timeout)
		w.is(cycles[i](), nil)
	}
	b.ResetTimer()
	for _, cycle := range cycles {
		running.Go(func() {
			for left.Add(-1) >= 0 {
				if err := cycle(); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	running.Wait()
	b.StopTimer()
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
