package rediskey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/lockpick/lockpick/internal/wait"
)

// Mutex is a handle on a key. It has one hold at a time.
type Mutex struct {
	client *Client
	key    string
	// vacant has an element while no one is between an acquire and its release. Without it, a
	// goroutine that had lost its hold could release that of the next one.
	vacant  chan struct{}
	granted atomic.Pointer[outcome]
}

// Mutex returns a handle that holds nothing.
func (c *Client) Mutex(key string) *Mutex {
	m := &Mutex{client: c, key: key, vacant: make(chan struct{}, 1)}
	m.vacant <- struct{}{}
	return m
}

// Acquire polls for the key until the context ends.
func (m *Mutex) Acquire(ctx context.Context) (*Hold, error) {
	if _, err := await(ctx, m.client, m.vacant); err != nil {
		return nil, err
	}
	return m.occupy(ctx, true)
}

// TryAcquire returns ErrBusy as soon as it knows that the key is taken.
func (m *Mutex) TryAcquire(ctx context.Context) (*Hold, error) {
	select {
	case <-m.vacant:
		return m.occupy(ctx, false)
	default:
		return nil, ErrBusy
	}
}

func (m *Mutex) occupy(ctx context.Context, patient bool) (*Hold, error) {
	granted := m.poll(ctx, patient)
	if granted.err != nil {
		m.vacant <- struct{}{}
		return nil, granted.err
	}
	m.granted.Store(&granted)
	return granted.hold, nil
}

func (m *Mutex) poll(ctx context.Context, patient bool) outcome {
	var last error
	for {
		o, err := m.client.attempt(ctx, m.key)
		switch {
		case err != nil && last != nil:
			// Only as text: a request's own timeout must not pass for the caller's.
			return outcome{err: fmt.Errorf("%w; last attempt: %s", err, last.Error())}
		case err != nil:
			return outcome{err: err}
		case o.err == nil, permanent(o.err), errors.Is(o.err, ErrBusy) && !patient:
			return o
		}
		last = o.err
		_ = wait.For(ctx, backoff(m.client.TTL)) // the loop looks at the context next
	}
}

// Release ends the hold, and then deletes its key. The handle is vacant after it, whatever it returns.
func (m *Mutex) Release(ctx context.Context) error {
	granted := m.granted.Swap(nil)
	if granted == nil {
		return ErrNotHeld
	}
	defer func() { m.vacant <- struct{}{} }()
	lasted := granted.hold.Release()

	freed := make(chan error, 1)
	m.client.background(func() { freed <- m.client.free(granted.claim) })
	refusal, err := await(ctx, m.client, freed)
	if !lasted && !errors.Is(err, ErrClosed) {
		return ErrLost
	}
	return cmp.Or(err, refusal)
}
