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
		var drawing sync.Mutex
		random := rand.New(rand.NewPCG(seed, 0))
		draw := func(n int) int {
			drawing.Lock()
			defer drawing.Unlock()
			return random.IntN(n)
		}
		heal := p.line.Intercept(func(m *network.Message) bool {
			if draw(40) == 0 {
				m.Conn.Cut()
			}
			return false
		})
		running.Go(func() {
			defer heal()
			m := p.Mutex(w.path)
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
	m := peers[0].Mutex(w.path)
	granted(w.acquire(m))
}
