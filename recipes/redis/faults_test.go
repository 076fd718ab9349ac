package redis_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes/redis"
)

// at calls fault just before the first such message is delivered, and closes the channel then.
func (u user) at(kind, name string, fault func(*network.Message)) <-chan struct{} {
	var once sync.Once
	fired := make(chan struct{})
	u.line.Intercept(func(m *network.Message) bool {
		if m.Kind == kind && m.Name == name {
			once.Do(func() {
				fault(m)
				close(fired)
			})
		}
		return false
	})
	return fired
}

func cut(m *network.Message) { m.Conn.Cut() }

func TestLostMessagesLeaveNoKeyAndAUsableHandle(t *testing.T) {
	for _, kind := range []string{network.Request, network.Reply} {
		t.Run(kind, func(t *testing.T) {
			u := newUser(t, newKey(t), time.Minute)
			take := u.at(kind, "set", cut)
			u.try(nil)
			<-take
			release := u.at(kind, "eval", cut)
			u.release(nil)
			<-release
			u.try(nil)
		})
	}
}

func TestCallsThatGiveUpAreFinishedInTheBackground(t *testing.T) {
	key := newKey(t)
	a, b := newUser(t, key, time.Minute), newUser(t, key, time.Minute)
	ctx, cancel := context.WithCancel(t.Context())
	var heal atomic.Value
	stalled := a.at(network.Reply, "set", func(*network.Message) {
		heal.Store(a.line.Stall())
		cancel()
	})
	_, err := a.Acquire(ctx)
	wantErr(t, err, context.Canceled)
	<-stalled
	heal.Load().(func())()
	b.hold()

	resume := b.line.Stall()
	wantErr(t, b.Release(ctx), context.Canceled)
	resume()
	a.hold()
}

func TestALateCleanUpSparesTheNextAttempt(t *testing.T) {
	t.Parallel()
	key := newKey(t)
	u := newUser(t, key, 2*time.Second)
	u.at(network.Reply, "set", cut)
	var cleanUp atomic.Pointer[network.Message]
	deliver := u.line.Hold(func(m *network.Message) bool {
		return m.Name == "eval" && cleanUp.CompareAndSwap(nil, m) || cleanUp.Load() == m
	})
	u.hold()
	deliver()
	// The client hung up on the clean-up, and the connection ends once the server has had both.
	wantErr(t, wait.Until(t.Context(), time.Millisecond, func() (bool, error) {
		return !slices.Contains(u.line.Conns(), cleanUp.Load().Conn), nil
	}), nil)
	u.release(nil)
}

func TestADeletedKeyEndsTheHold(t *testing.T) {
	t.Parallel()
	key := newKey(t)
	a, b := newUser(t, key, time.Second), newUser(t, key, time.Minute)
	hold := a.hold()
	b.rdb.Del(t.Context(), key)
	b.hold()
	wantEnded(t, hold, redis.ErrLost)
	a.release(redis.ErrLost)
	a.try(redis.ErrBusy)

	// Here the release comes before the next renewal, and is the first to find out.
	a.rdb.Del(t.Context(), key)
	b.release(redis.ErrLost)
}

func TestRenewalIsTriedAgainUntilTheDeadline(t *testing.T) {
	t.Parallel()
	u := newUser(t, newKey(t), time.Second)
	hold := u.hold()
	<-u.at(network.Reply, "eval", cut)
	select {
	case <-hold.Lost():
		t.Fatal("one lost reply ended the hold")
	case <-time.After(time.Second):
	}
	heal := u.line.Stall()
	wantEnded(t, hold, redis.ErrLost)
	heal()
	u.release(redis.ErrLost)
}

func TestAnUnacknowledgedGrantIsUndone(t *testing.T) {
	t.Parallel()
	key := newKey(t)
	u := newUser(t, key, time.Second, redis.WithReplicas(1))
	ctx, cancel := context.WithCancel(t.Context())
	var waits atomic.Int32
	u.line.Observe(func(m *network.Message) {
		if m.Kind == network.Request && m.Name == "wait" && waits.Add(1) == 2 {
			cancel()
		}
	})
	// A try would be refused by the key of its first attempt, were that still there.
	_, err := u.TryAcquire(ctx)
	wantErr(t, err, context.Canceled)
	if !strings.Contains(err.Error(), "0 of 1 replicas") {
		t.Errorf("the error does not say why: %v", err)
	}
}
