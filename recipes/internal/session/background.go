package session

import (
	"context"
	"errors"
	"sync"
)

// Outcome is the result of background work. The first to be set stays.
type Outcome struct {
	once sync.Once
	done chan struct{}
	err  error
}

// NewOutcome returns an outcome that is not known yet.
func NewOutcome() *Outcome { return &Outcome{done: make(chan struct{})} }

// Set makes the outcome known, unless it is already.
func (o *Outcome) Set(err error) {
	o.once.Do(func() {
		o.err = err
		close(o.done)
	})
}

// Wait returns the outcome, or the context's error if that ends first.
func (o *Outcome) Wait(ctx context.Context) error {
	select {
	case <-o.done:
		return o.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Each calls work with one session after another, until it returns something other than ErrEnded.
func (c *Client) Each(ctx context.Context, work func(*Session) error) error {
	for {
		s, err := c.Session(ctx)
		if err != nil {
			return err
		}
		if err := work(s); !errors.Is(err, ErrEnded) {
			return err
		}
	}
}

// Detach is like Each, but works on another goroutine, because a request cannot be interrupted and
// the caller should not wait for one beyond its context. After an error the result is zero.
func Detach[T any](ctx context.Context, c *Client, work func(*Session) (T, error)) (T, error) {
	var result, zero T
	done := NewOutcome()
	go func() {
		done.Set(c.Each(ctx, func(s *Session) (err error) {
			result, err = work(s)
			return err
		}))
	}()
	if err := done.Wait(ctx); err != nil {
		return zero, err
	}
	return result, nil
}
