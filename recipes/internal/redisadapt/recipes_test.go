package redisadapt_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/recipes"
)

var trusted = []string{"redis", "redis-wait", "redsync", "redislock"}

// neverUnlock are the flawed recipes whose mistake shows at every release.
var neverUnlock = []string{"redis-wrong-type", "redis-no-delete"}

func TestEveryRecipeLocksUntilProvoked(t *testing.T) {
	t.Parallel()
	names := slices.DeleteFunc(slices.Collect(maps.Keys(all)), func(name string) bool { return slices.Contains(neverUnlock, name) })
	each(t, names, func(t *testing.T, name string) {
		s := onOneServer(t, name, time.Minute)
		a, b := s.join(), s.join()
		if !a.gets(0) || !a.believes() {
			t.Fatal("a try did not get a free lock")
		}
		b.releases()
		if b.gets(0) || b.gets(50*time.Millisecond) || b.believes() {
			t.Fatal("a second client was granted")
		}
		a.releases()
		a.releases()
		if a.believes() {
			t.Error("check says yes after the release")
		}
		b.takes().releases()
		a.takes()

		waiting := b.delays(takingReply)
		ended := make(chan error)
		go func() {
			_, err := b.lock.Acquire(t.Context(), recipes.Write, time.Hour)
			ended <- err
		}()
		<-waiting.caught
		waiting.deliver()
		check(t, errors.Join(b.lock.Close(), a.lock.Close()))
		if err := <-ended; err == nil || a.believes() {
			t.Errorf("after Close, the waiter has %v and the holder says %v", err, a.believes())
		}
	})
}

func TestHoldsAreRenewedAndEndBeforeTheirKeys(t *testing.T) {
	t.Parallel()
	each(t, trusted, func(t *testing.T, name string) {
		s := onOneServer(t, name, lease)
		a, b := s.join().takes(), s.join()
		granted := make(chan bool)
		go func() { granted <- b.gets(patience) }()
		select {
		case <-granted:
			t.Fatal("the key was not renewed")
		case <-time.After(lease * 3 / 2):
		}
		if !a.believes() {
			t.Error("the renewals did not count")
		}
		heal := a.Stall()
		// b has waited for longer than the lease, which must not count against its hold.
		if !<-granted || a.believes() || !b.believes() {
			t.Errorf("after the handover, a says %v and b says %v", a.believes(), b.believes())
		}
		heal()
		a.releases()
		if s.join().gets(0) {
			t.Error("the old holder freed the lock")
		}
	})
}

func TestOpenGivesUpWithItsContext(t *testing.T) {
	s := onOneServer(t, "redis", lease)
	silent := s.join()
	defer silent.Stall()()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := s.recipe.Open(ctx, s.config); err == nil {
		t.Error("opened with no servers")
	}
	s.config.Servers = silent.Addrs
	if _, err := s.recipe.Open(ctx, s.config); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("open: %v", err)
	}
}

// triggers report whether a recipe's own mistake showed. The adapter must not hide redsync's.
var triggers = map[string]func(scene) bool{
	"redis-blind-delete": func(s scene) bool {
		a := s.join().takes()
		check(s.t, a.Expire(s.t.Context(), nil))
		s.join().takes()
		a.releases()
		return s.join().gets(0)
	},
	"redis-blind-renew": func(s scene) bool {
		a := s.join().takes()
		check(s.t, a.Expire(s.t.Context(), nil))
		s.join().takes()
		time.Sleep(lease)
		return a.believes()
	},
	"redis-late-expire": func(s scene) bool {
		a := s.join()
		answer := a.delays(takingReply)
		go func() { _, _ = a.lock.Acquire(context.Background(), recipes.Write, patience) }()
		<-answer.caught
		a.Stall() // as good as dead
		return !s.join().gets(3 * lease)
	},
	"redis-reply-clock": func(s scene) bool {
		a := s.join()
		answer, granted := a.delays(takingReply), make(chan bool)
		go func() { granted <- a.gets(3 * lease) }()
		<-answer.caught
		heal := a.Hold(takingRequest) // so that a cannot clean up and try again
		defer heal()
		b := s.join().takes()
		answer.deliver()
		return <-granted && a.believes() && b.believes()
	},
	"redis-stale-grant": func(s scene) bool {
		a, b, granted := s.join().takes(), s.join(), make(chan bool)
		go func() { granted <- b.gets(patience) }()
		time.Sleep(lease)
		a.releases()
		return <-granted && !b.believes()
	},
	"redis-no-renewal": func(s scene) bool {
		a := s.join().takes()
		time.Sleep(lease)
		return !a.believes()
	},
	"redis-wrong-type": func(s scene) bool {
		return s.join().takes().lock.Release(s.t.Context(), recipes.Write) != nil
	},
	"redis-no-delete": func(s scene) bool {
		a, b := s.join().takes(), s.join()
		a.releases()
		return !b.gets(0)
	},
	"redsync": func(s scene) bool {
		first, a := s.join().takes(), s.join()
		first.releases() // the server now has the script
		first.takes()
		refusal, granted := a.delays(func(m *network.Message) bool { return m.Waits }), make(chan bool)
		cleanUp := a.delays(func(m *network.Message) bool { return m.Kind == network.Request && m.Name == "eval" })
		go func() { granted <- a.gets(patience) }()
		<-refusal.caught
		refusal.deliver()
		first.releases()
		<-granted
		select {
		case <-cleanUp.caught:
			cleanUp.deliver()
		default:
		}
		return s.join().gets(lease/2) && a.believes()
	},
}

func TestMistakesShowWhereTheSoundMutexHolds(t *testing.T) {
	t.Parallel()
	each(t, slices.Collect(maps.Keys(triggers)), func(t *testing.T, mistaken string) {
		ttl := lease
		if mistaken == "redsync" {
			ttl = time.Minute // no renewal must tell it in between
		}
		each(t, []string{mistaken, "redis"}, func(t *testing.T, name string) {
			if showed := triggers[mistaken](onOneServer(t, name, ttl)); showed != (name == mistaken) {
				t.Errorf("the mistake showed: %v", showed)
			}
		})
	})
}

func TestRedlockForgetsWithAWipedServer(t *testing.T) {
	t.Parallel()
	cluster := ownCluster(t, store.Spec{Topology: "redlock"})
	s := onCluster(t, cluster, "redsync", time.Minute)
	a, b := s.join(), s.join()
	a.Refuse(func(server int) bool { return server == 2 })
	a.Cut()
	a.takes()
	cluster.Processes[0].Kill()
	check(t, errors.Join(cluster.Wipe(0), cluster.Processes[0].Start()))
	if !b.takes().believes() || !a.believes() {
		t.Error("the adapter hid the second holder")
	}
}
