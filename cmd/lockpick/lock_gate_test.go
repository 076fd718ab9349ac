package main

import (
	"context"
	"sync"
	"time"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

// gates has a channel for each key. It is full while a client of this process seeks or holds that key.
var gates sync.Map

// gatedLock puts a process-wide mutex in front of a lock, so that only one local client at a time asks Redis.
type gatedLock struct {
	*redisLock
	gate  chan struct{}
	leave func() // empties the gate, at most once for each time that this client filled it
}

// gated puts the recipe's locks behind their gates.
func gated(recipe recipes.Recipe) recipes.Recipe {
	open := recipe.Open
	recipe.Open = func(ctx context.Context, config recipes.Config) (recipes.Client, error) {
		client, err := open(ctx, config)
		if err != nil {
			return nil, err
		}
		gate, _ := gates.LoadOrStore(config.Resource, make(chan struct{}, 1))
		return &gatedLock{client.(*redisLock), gate.(chan struct{}), func() {}}, nil
	}
	return recipe
}

func (l *gatedLock) Acquire(ctx context.Context, mode recipes.Mode, timeout time.Duration) (recipes.Grant, error) {
	called := time.Now()
	select {
	case l.gate <- struct{}{}:
	case <-time.After(max(timeout, pollPause)):
		return recipes.Grant{}, nil
	case <-l.life.Done():
		return recipes.Grant{}, l.life.Err()
	}
	l.leave = sync.OnceFunc(func() { <-l.gate })
	grant, err := l.redisLock.Acquire(ctx, mode, timeout-time.Since(called))
	if !grant.Held {
		l.leave()
		return grant, err
	}
	go l.leaveOnLoss(l.current().token, l.leave)
	return grant, err
}

// leaveOnLoss lets others in when the hold ends, even if it is never released.
func (l *gatedLock) leaveOnLoss(token string, leave func()) {
	defer leave()
	for wait.For(l.life, pollPause) == nil {
		if h := l.current(); h.token != token || !h.valid() {
			return
		}
	}
}

func (l *gatedLock) Release(ctx context.Context, mode recipes.Mode) error {
	defer l.leave()
	return l.redisLock.Release(ctx, mode)
}
