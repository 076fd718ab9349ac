package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lockpick/lockpick/internal/wait"
)

// Persist repeats a request of the harness's own until the servers have answered it.
func Persist(ctx context.Context, request func() error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var last error
	if err := wait.Until(ctx, 20*time.Millisecond, func() (bool, error) {
		last = request()
		return last == nil, nil
	}); err != nil {
		return fmt.Errorf("ask the servers: %w", errors.Join(err, last))
	}
	return nil
}
