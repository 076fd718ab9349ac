package shapes

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

// closeGrace is how long Close waits for a clean-up that is under way.
const closeGrace = 100 * time.Millisecond

var (
	errHeld     = errors.New("the lock is not reentrant")
	errLost     = errors.New("the claim was lost")
	errLate     = errors.New("the grant came too late to use")
	errNotFreed = errors.New("the store has not confirmed that the last claim is gone")
)

// lock is a recipes.Lock that speaks a protocol.
type lock struct {
	protocol
	lease time.Duration
	life  context.Context // ends at Close
	end   context.CancelFunc

	held    atomic.Pointer[claim]         // from a grant to its release, even if it is lost meanwhile
	cleanUp atomic.Pointer[chan struct{}] // closed once the last discarded claim has left the store
}

func newLock(p protocol, lease time.Duration) *lock {
	l := &lock{protocol: p, lease: lease}
	l.life, l.end = context.WithCancel(context.Background())
	return l
}

// Check implements recipes.Lock.
func (l *lock) Check(ctx context.Context, mode recipes.Mode) (bool, error) {
	c := l.held.Load()
	if c == nil || c.mode != mode || !c.valid() {
		return false, nil
	}
	if l.verify != nil {
		// If the store does not answer, the term decides.
		if ours, err := l.ask(ctx, l.verify, c); err == nil && !ours {
			c.end()
		}
	}
	return c.valid(), nil
}

// Release implements recipes.Lock.
func (l *lock) Release(ctx context.Context, mode recipes.Mode) error {
	if c := l.held.Load(); c != nil && c.depth > 1 {
		c.depth--
		// The client's own count decides which release is the last, so the store's may lag.
		_ = l.recordDepth(ctx, c, c.depth)
		return nil
	}
	l.endHold(mode)
	return l.awaitCleanUp(ctx, l.lease)
}

// Close implements recipes.Client.
func (l *lock) Close() error {
	l.end()
	_ = l.awaitCleanUp(context.Background(), closeGrace) // What is left will expire.
	return l.close()
}

// keepRenewing returns when the hold has ended.
func (l *lock) keepRenewing(c *claim) {
	for wait.For(c.life, max(c.untilRenewal(), l.pollInterval())) == nil && c.valid() {
		sent := time.Now()
		ours, err := l.ask(l.life, l.renew, c)
		switch {
		case err != nil: // Try again while the term lasts.
		case ours:
			c.extend(l.term(sent))
		default:
			c.end()
		}
	}
}

func (l *lock) recordDepth(ctx context.Context, c *claim, depth int) error {
	ctx, cancel := context.WithTimeout(ctx, l.patience)
	defer cancel()
	ours, err := l.setDepth(ctx, c, depth)
	if err == nil && !ours {
		c.end()
	}
	return err
}

// endHold ends the hold in that mode, if there is one, and only then starts to free its claim.
func (l *lock) endHold(mode recipes.Mode) {
	c := l.held.Load()
	if c == nil || c.mode != mode {
		return
	}
	c.end()
	l.held.Store(nil)
	l.discard(c)
}

// discard frees a claim in the background, and keeps trying until that succeeds or the client closes.
func (l *lock) discard(c *claim) {
	done := make(chan struct{})
	l.cleanUp.Store(&done)
	go func() {
		defer close(done)
		c.renewer.Wait()
		for {
			ctx, cancel := context.WithTimeout(context.Background(), l.patience)
			err := l.free(ctx, c)
			cancel()
			if err == nil || wait.For(l.life, l.pollInterval()) != nil {
				return
			}
		}
	}()
}

func (l *lock) awaitCleanUp(ctx context.Context, limit time.Duration) error {
	done := l.cleanUp.Load()
	if done == nil {
		return nil
	}
	select {
	case <-*done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(limit):
		return errNotFreed
	}
}

// ask puts one question about a claim to the store.
func (l *lock) ask(ctx context.Context, question func(context.Context, *claim) (bool, error), c *claim) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, l.patience)
	defer cancel()
	return question(ctx, c)
}

// pollInterval varies, so that rivals do not stay in step.
func (l *lock) pollInterval() time.Duration { return l.lease/25 + rand.N(l.lease/50+1) }
