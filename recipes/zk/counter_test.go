package zk_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	gozk "github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/storetest"
	"github.com/lockpick/lockpick/internal/store/zookeeper"
	"github.com/lockpick/lockpick/recipes/zk"
)

func (w *world) counts(c *zk.Counter, want int64) {
	w.Helper()
	if value, err := c.Get(w.ctx); value != want || err != nil {
		w.Fatalf("the counter is %d, %v; want %d", value, err, want)
	}
}

func TestAddFindsOutWhatBecameOfItsWrite(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		lost         string
		others       int
		expire       bool
		value, total int64
		err          error
	}{
		"lost request":            {lost: network.Request, value: 100, total: 100},
		"lost request, overtaken": {lost: network.Request, others: 2, value: 102, total: 102},
		"lost reply":              {lost: network.Reply, value: 100, total: 100},
		"lost reply, followed":    {lost: network.Reply, others: 31, value: 100, total: 131},
		"lost reply and session":  {lost: network.Reply, others: 1, expire: true, value: 100, total: 101},
		"lost reply, forgotten":   {lost: network.Reply, others: 32, total: 132, err: zk.ErrUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			p, other := w.peer(long), w.peer(long).Counter(w.path+"/n")
			w.counts(other, 0)
			reconnect := p.line.Hold(func(m *network.Message) bool { return m.Handshake })
			dropped, done := p.drop(c.lost, "setData"), make(chan struct{})
			go func() {
				defer close(done)
				if value, err := p.Counter(w.path+"/n").Add(w.ctx, 100); value != c.value || !errors.Is(err, c.err) {
					t.Errorf("got %d, %v; want %d, %v", value, err, c.value, c.err)
				}
			}()
			w.await(dropped)
			for range c.others {
				_, err := other.Add(w.ctx, 1)
				w.is(err, nil)
			}
			if c.expire {
				w.is(p.line.Expire(w.ctx, nil), nil)
			}
			reconnect()
			<-done
			w.counts(other, c.total)
		})
	}
}

func TestAddsUnderRandomCutsCountOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var (
		values         sync.Map
		added, unknown atomic.Int64
		running        sync.WaitGroup
	)
	for seed := range uint64(4) {
		p := w.peer(long)
		p.cutAtRandom(seed)
		running.Go(func() {
			for range 25 {
				value, err := p.Counter(w.path).Add(w.ctx, 1)
				if errors.Is(err, zk.ErrUnknown) {
					unknown.Add(1)
				} else if _, seen := values.LoadOrStore(value, true); seen || err != nil {
					t.Errorf("add returned %d, %v", value, err)
				} else {
					added.Add(1)
				}
			}
		})
	}
	running.Wait()
	total, err := w.peer(long).Counter(w.path).Get(w.ctx)
	w.is(err, nil)
	if total < added.Load() || total > added.Load()+unknown.Load() {
		t.Errorf("the counter is %d after %d adds and %d unknown", total, added.Load(), unknown.Load())
	}
}

func TestCounterRefusesWhatIsNotOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, err := w.raw().Create(w.path, []byte("text"), gozk.FlagPersistent, gozk.WorldACL(gozk.PermAll))
	w.is(err, nil)
	p := w.peer(long)
	_, err = p.Counter(w.path).Add(w.ctx, 1)
	w.that(err != nil && !errors.Is(err, zk.ErrUnknown), "text was taken for a counter")
	_, err = p.Counter("relative").Get(w.ctx)
	w.is(err, gozk.ErrInvalidPath)
}

func TestLeaderWithoutAQuorumAnswersNoGet(t *testing.T) {
	t.Parallel()
	cluster, err := zookeeper.Store.Open(context.Background(), store.Spec{
		Topology: zookeeper.Store.Topologies[0], Set: map[string]string{"syncLimit": "100"}, // so that it is slow to step down
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cluster.Close() })
	w := newWorldOn(t, cluster)
	roles, err := cluster.Led(w.ctx)
	w.is(err, nil)
	leader, line := slices.Index(roles, store.Leader), storetest.Line(t, cluster, w.path)
	line.Refuse(func(server int) bool { return server != leader })
	p := w.peerOn(line, long)
	_, err = p.Counter(w.path).Add(w.ctx, 1)
	w.is(err, nil)

	for _, path := range []string{w.path, w.path + "-missing"} {
		heal := cluster.Backbone.Stall()
		ctx, cancel := context.WithTimeout(w.ctx, 100*time.Millisecond)
		_, err = p.Counter(path).Get(ctx)
		cancel()
		heal()
		w.is(err, context.DeadlineExceeded)
		w.counts(p.Counter(w.path), 1)
	}
}
