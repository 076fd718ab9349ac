package shapes_test

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

func TestExcludesUnderContentionAndFaults(t *testing.T) {
	eachShape(t, func(s stage) {
		ctx, cancel := context.WithTimeout(s.Context(), 4*lease)
		defer cancel()
		clients := []client{s.open(), s.open(), s.open(), s.open()}
		var grants atomic.Int64
		var running sync.WaitGroup
		for _, c := range clients {
			running.Go(func() { c.contend(ctx, &grants) })
			running.Go(func() { c.disturb(ctx) })
		}
		running.Wait()
		if s.recipe.Has(recipes.EarlyRelease) {
			for _, c := range clients {
				c.acquire(bound, true)
				c.release()
			}
		}
	})
}

// contend fails the test if the client still says yes after a rival has confirmed a later hold.
func (c client) contend(ctx context.Context, confirmed *atomic.Int64) {
	holds := func() bool {
		yes, _ := c.lock.Check(c.Context(), recipes.Write)
		return yes
	}
	for ctx.Err() == nil {
		grant, _ := c.lock.Acquire(ctx, recipes.Write, rand.N(lease))
		if grant.Held && holds() {
			mine := confirmed.Add(1)
			time.Sleep(rand.N(lease / 10))
			if confirmed.Load() != mine && holds() {
				c.Error("two clients held at once")
			}
		}
		_ = c.lock.Release(c.Context(), recipes.Write) // One that fails goes on in the background.
		time.Sleep(rand.N(lease / 10))
	}
}

// disturb cuts and stalls the client's connections until the context ends.
func (c client) disturb(ctx context.Context) {
	for wait.For(ctx, rand.N(2*lease)) == nil {
		if rand.N(2) == 0 {
			c.line.Cut()
			continue
		}
		heal := c.line.Stall()
		_ = wait.For(ctx, rand.N(2*lease))
		heal()
	}
}
