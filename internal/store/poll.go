package store

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Poll calls try until it reports that it is done or fails, or the context ends.
func Poll(ctx context.Context, every time.Duration, try func() (done bool, err error)) error {
	for {
		if done, err := try(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(every):
		}
	}
}

// Persist repeats a request of the harness's own until the servers have answered it.
func Persist(ctx context.Context, request func() error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var last error
	if err := Poll(ctx, 20*time.Millisecond, func() (bool, error) {
		last = request()
		return last == nil, nil
	}); err != nil {
		return fmt.Errorf("ask the servers: %w", errors.Join(err, last))
	}
	return nil
}
