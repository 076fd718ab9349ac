package rediskey

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/lockpick/lockpick/internal/wait"
)

var errLate = errors.New("the grant came too late to use")

// outcome is how an attempt ended: with a hold on the claim, or with an error and nothing to clean up.
type outcome struct {
	claim Claim
	hold  *Hold
	err   error
}

// attempt tries once for the key. The work is done in the background, so that a caller can give up
// at any moment and leave no key behind.
func (c *Client) attempt(ctx context.Context, key string) (outcome, error) {
	if err := ctx.Err(); err != nil {
		return outcome{}, err
	}
	result, left := make(chan outcome), make(chan struct{})
	defer close(left)
	c.background(func() {
		o := c.take(Claim{key, rand.Text()})
		select {
		case result <- o:
			if o.hold != nil {
				c.keep(o.claim, o.hold)
			}
		case <-left:
			if o.hold != nil {
				o.hold.Release()
				_ = c.free(o.claim) // no one is left to tell
			}
		}
	})
	return await(ctx, c, result)
}

func (c *Client) take(claim Claim) outcome {
	ctx, cancel := c.step()
	defer cancel()
	sent := time.Now()
	token, err := c.Steps.Take(ctx, claim)
	if err == nil {
		if hold := NewHold(c.life, token, c.Steps.Deadline(sent)); hold.Valid() {
			return outcome{claim: claim, hold: hold}
		}
		err = errLate
	}
	if !errors.Is(err, ErrBusy) {
		// The key may be ours, and would then refuse our next attempt along with everyone else's.
		_ = c.free(claim)
	}
	return outcome{err: err}
}

// keep renews a hold until it ends. The key of a lost hold stays until it is released or expires,
// which leaves the holder its margin to stop in.
func (c *Client) keep(claim Claim, hold *Hold) {
	hold.Keep(c.TTL, func() (time.Time, error) {
		ctx, cancel := c.step()
		defer cancel()
		sent := time.Now()
		err := c.Steps.Extend(ctx, claim)
		return c.Steps.Deadline(sent), err
	})
	if errors.Is(context.Cause(hold.ctx), ErrClosed) {
		_ = c.free(claim) // it expires otherwise
	}
}

// free deletes the claim's key, and keeps trying for as long as the key could live. It returns
// ErrLost if the key had surely gone before.
func (c *Client) free(claim Claim) error {
	alive, cancel := context.WithTimeout(c.life, c.TTL)
	defer cancel()
	for first := true; ; first = false {
		ctx, cancel := c.step()
		err := c.Steps.Delete(ctx, claim)
		cancel()
		switch {
		case errors.Is(err, ErrLost) && !first:
			return nil // an earlier try may be what deleted it
		case err == nil, errors.Is(err, ErrLost), permanent(err):
			return err
		case wait.For(alive, backoff(c.TTL)) != nil:
			return context.Cause(c.life) // nil if the key has expired
		}
	}
}
