// Package wait is waiting that a context can end.
package wait

import (
	"context"
	"time"
)

// For waits for d. It returns the context's error if that has ended by then.
func For(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	return ctx.Err()
}

// Until calls try until it reports that it is done or fails, or returns the cause of the context's end.
func Until(ctx context.Context, every time.Duration, try func() (done bool, err error)) error {
	for {
		if done, err := try(); done || err != nil {
			return err
		}
		if For(ctx, every) != nil {
			return context.Cause(ctx)
		}
	}
}
