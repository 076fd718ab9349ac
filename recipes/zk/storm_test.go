package zk_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/recipes/zk"
)

func TestRandomCutsAndTimeoutsLeaveNoOverlapAndNoNode(t *testing.T) {
	for name, open := range map[string]func(peer, string) locker{
		"fair":  func(p peer, path string) locker { return p.Mutex(path) },
		"herd":  func(p peer, path string) locker { return p.HerdMutex(path) },
		"multi": func(p peer, path string) locker { return p.MultiLock(path+"/a", path+"/b") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			storm(t, open)
		})
	}
}

func storm(t *testing.T, open func(peer, string) locker) {
	w := newWorld(t)
	var (
		mu      sync.Mutex
		last    *zk.Hold
		running sync.WaitGroup
		peers   []peer
	)
	granted := func(hold *zk.Hold) {
		mu.Lock()
		defer mu.Unlock()
		if last != nil && (last.Valid() || hold.Token() <= last.Token()) {
			t.Errorf("token %d follows token %d, whose validity is %v", hold.Token(), last.Token(), last.Valid())
		}
		last = hold
	}
	for seed := range uint64(8) {
		p := w.peer(long)
		peers = append(peers, p)
		draw, heal := p.cutAtRandom(seed)
		running.Go(func() {
			defer heal()
			m := open(p, w.path)
			for range 40 {
				ctx, cancel := context.WithTimeout(w.ctx, time.Duration(draw(60))*time.Millisecond)
				hold, err := m.Acquire(ctx)
				if err == nil {
					granted(hold)
					err = m.Release(ctx)
				}
				if err != nil && !errors.Is(err, context.DeadlineExceeded) {
					t.Error(err)
				}
				cancel()
			}
		})
	}
	running.Wait()
	for _, p := range peers {
		w.owns(p, 0)
	}
	m := open(peers[0], w.path)
	granted(w.acquire(m))
}

// cutAtRandom loses one message in 40, with its connection. The caller can draw from the same dice.
func (p peer) cutAtRandom(seed uint64) (draw func(n int) int, heal func()) {
	var drawing sync.Mutex
	random := rand.New(rand.NewPCG(seed, 0))
	draw = func(n int) int {
		drawing.Lock()
		defer drawing.Unlock()
		return random.IntN(n)
	}
	return draw, p.line.Intercept(func(m *network.Message) bool {
		if draw(40) == 0 {
			m.Conn.Cut()
		}
		return false
	})
}
