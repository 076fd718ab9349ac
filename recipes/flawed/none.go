package flawed

import (
	"context"
	"sync"
	"time"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
)

// none breaks exclusion as soon as two clients meet. It shows what a workload does with no lock.
func none() recipes.Recipe {
	return recipes.Recipe{
		Name:  "none",
		About: "no lock at all: grants everyone",
		Kind:  recipes.ReadWrite, // so that it fits every lock workload
		Lease: adapt.Lease,
		Open: func(context.Context, recipes.Config) (recipes.Client, error) {
			return &noLock{depth: map[recipes.Mode]int{}}, nil
		},
	}
}

type noLock struct {
	mu    sync.Mutex
	depth map[recipes.Mode]int
}

func (l *noLock) Acquire(_ context.Context, mode recipes.Mode, _ time.Duration) (recipes.Grant, error) {
	l.add(mode, 1)
	return recipes.Grant{Held: true}, nil
}

func (l *noLock) Check(_ context.Context, mode recipes.Mode) (bool, error) {
	return l.add(mode, 0) > 0, nil
}

func (l *noLock) Release(_ context.Context, mode recipes.Mode) error {
	l.add(mode, -1)
	return nil
}

func (l *noLock) Close() error { return nil }

func (l *noLock) add(mode recipes.Mode, n int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.depth[mode] = max(l.depth[mode]+n, 0)
	return l.depth[mode]
}
