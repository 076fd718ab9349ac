package shapes

import (
	"context"
	"time"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

// Acquire implements recipes.Lock. After an error it starts over with a new claim, while time is left.
func (l *lock) Acquire(ctx context.Context, mode recipes.Mode, timeout time.Duration) (recipes.Grant, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stop := context.AfterFunc(l.life, cancel)
	defer stop()

	if c := l.held.Load(); c != nil {
		if l.setDepth != nil {
			return l.reenter(ctx, c)
		}
		if c.valid() {
			return recipes.Grant{}, errHeld
		}
		l.endHold(c.mode)
	}
	if l.stopWaiting != nil {
		defer l.stopWaiting()
	}
	deadline := time.Now().Add(timeout)
	for {
		grant, err := l.contend(ctx, mode, deadline)
		if err == nil || !time.Now().Before(deadline) {
			return grant, err
		}
		if err := wait.For(ctx, l.pollInterval()); err != nil {
			return recipes.Grant{}, err
		}
	}
}

// contend takes and waits in turn, until a grant, the deadline or an error.
func (l *lock) contend(ctx context.Context, mode recipes.Mode, deadline time.Time) (recipes.Grant, error) {
	if err := l.awaitCleanUp(ctx, l.patience); err != nil {
		return recipes.Grant{}, err
	}
	c := newClaim(mode)
	for {
		held, err := l.attempt(ctx, c)
		if err != nil {
			l.discard(c) // The store may have granted it.
			return recipes.Grant{}, err
		}
		if held {
			return recipes.Grant{Held: true, Token: c.fence}, nil
		}
		left := time.Until(deadline)
		if left <= 0 {
			break
		}
		l.pause(ctx, left)
		if !l.queues {
			c = newClaim(mode)
		}
	}
	if l.queues {
		l.discard(c)
		_ = l.awaitCleanUp(ctx, l.patience) // It goes on in the background.
	}
	return recipes.Grant{}, nil
}

// attempt makes one take, and begins the hold if it is granted.
func (l *lock) attempt(ctx context.Context, c *claim) (bool, error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	sent := time.Now()
	granted, err := l.ask(ctx, l.take, c)
	if err != nil || !granted {
		return false, err
	}
	first := l.term(sent)
	if time.Until(first.expires) < l.lease/5 {
		return false, errLate
	}
	c.begin(l.life, first)
	if l.renew != nil {
		c.renewer.Go(func() { l.keepRenewing(c) })
	}
	l.held.Store(c)
	return true, nil
}

// pause waits between two takes. It polls if the protocol has no wake-up, or if that fails.
func (l *lock) pause(ctx context.Context, left time.Duration) {
	if l.wait == nil || l.wait(ctx, min(left, l.lease)) != nil {
		_ = wait.For(ctx, min(left, l.pollInterval())) // The next attempt looks at the context.
	}
}

// reenter fails for a hold that was lost, since the caller's outer work is no longer protected.
func (l *lock) reenter(ctx context.Context, c *claim) (recipes.Grant, error) {
	if err := l.recordDepth(ctx, c, c.depth+1); err != nil {
		return recipes.Grant{}, err
	}
	if !c.valid() {
		return recipes.Grant{}, errLost
	}
	c.depth++
	return recipes.Grant{Held: true, Token: c.fence}, nil
}
