package shapes_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/recipes"
)

func TestExcludesARivalAndHandsOver(t *testing.T) {
	eachShape(t, func(s stage) {
		a, b := s.open(), s.open()
		first := a.acquire(bound, true)
		b.release()
		b.acquire(0, false)
		b.acquire(lease/20, false)
		waiting := b.startAcquire()
		time.Sleep(lease / 10)
		a.check(true)
		a.release()
		a.check(false)

		second := b.await(waiting, s.handOver(), true)
		if s.recipe.Makes(recipes.Fenced) && second.Token <= first.Token {
			s.Errorf("token %d came after %d", second.Token, first.Token)
		}
		a.release()
		a.acquire(0, false)
		b.check(true)
		b.release()
		a.acquire(bound, true)
	})
}

func TestSaysNoAfterAPartitionLongerThanTheLease(t *testing.T) {
	eachShape(t, func(s stage) {
		a, b := s.open(), s.open()
		a.acquire(bound, true)
		heal := a.line.Stall()
		b.acquire(bound, true)
		a.check(false)
		heal()
		a.release()
		a.check(false)
		a.acquire(0, false)
		b.release()
		a.acquire(bound, true)
	})
}

func TestOutlastsTheLeaseOnlyIfRenewing(t *testing.T) {
	eachShape(t, func(s stage) {
		a, b := s.open(), s.open()
		renewing := s.recipe.Makes(recipes.Renewing)
		a.acquire(bound, true)
		b.acquire(2*lease, !renewing)
		a.check(renewing)
	})
}

func TestCloseUnblocksAWaiter(t *testing.T) {
	eachShape(t, func(s stage) {
		a, b := s.open(), s.open()
		a.acquire(bound, true)
		waiting := b.startAcquire()
		time.Sleep(lease / 10)
		if err := b.lock.Close(); err != nil {
			s.Fatal(err)
		}
		b.await(waiting, lease/3, false)
	})
}

// Each round loses a later message of an acquire and its release, until there is none left to lose.
func TestLeavesNothingBehindAfterALostMessage(t *testing.T) {
	eachShape(t, func(s stage) {
		if !s.recipe.Has(recipes.EarlyRelease) {
			s.Skip("every hold stays behind until its term ends")
		}
		for nth := int32(1); ; nth++ {
			s.resource = s.cluster.Resource()
			a, b := s.open(), s.open()
			var messages atomic.Int32
			a.line.Intercept(func(m *network.Message) bool {
				if !m.Ping && messages.Add(1) == nth {
					m.Conn.Cut()
				}
				return false
			})
			a.acquire(bound, true)
			for began := time.Now(); a.lock.Release(s.Context(), recipes.Write) != nil; {
				if time.Since(began) > bound {
					s.Fatalf("the release keeps failing after message %d was lost", nth)
				}
			}
			b.acquire(lease/2, true)
			_, _ = a.lock.Close(), b.lock.Close()
			if messages.Load() < nth {
				return
			}
		}
	})
}

func TestKeepsItsOtherPromises(t *testing.T) {
	eachShape(t, func(s stage) {
		switch {
		case s.recipe.Makes(recipes.Reentrant):
			holdsUntilTheOutermostRelease(s)
		case s.recipe.Makes(recipes.Fair):
			grantsInOrder(s)
		case s.recipe.Kind == recipes.Semaphore:
			grantsEachPermit(s)
		}
	})
}

func holdsUntilTheOutermostRelease(s stage) {
	a, b := s.open(), s.open()
	a.acquire(bound, true)
	a.acquire(0, true)
	a.release()
	a.check(true)
	b.acquire(0, false)
	a.release()
	b.acquire(0, true)
}

func grantsInOrder(s stage) {
	holder := s.open()
	holder.acquire(bound, true)
	waiters := []client{s.open(), s.open(), s.open()}
	var results []<-chan recipes.Grant
	for _, waiter := range waiters {
		results = append(results, waiter.startAcquire())
		time.Sleep(lease / 5)
	}
	for i, waiter := range waiters {
		holder.release()
		waiter.await(results[i], bound, true)
		holder = waiter
	}
}

func grantsEachPermit(s stage) {
	two := recipes.Config{Permits: 2}
	a, b, c := s.openWith(two), s.openWith(two), s.openWith(two)
	a.acquire(bound, true)
	b.acquire(0, true)
	c.acquire(0, false)
	a.release()
	c.acquire(bound, true)
	b.check(true)
}
