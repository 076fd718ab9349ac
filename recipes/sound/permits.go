package sound

import (
	"context"

	"github.com/lockpick/lockpick/recipes/zk"
)

// permits keeps what its acquires returned, for its releases to give back. The oldest goes first,
// since checks go to the newest.
type permits struct {
	semaphore *zk.Semaphore
	held      []*zk.Permit
}

func (p *permits) Acquire(ctx context.Context) (*zk.Permit, error) {
	return p.keep(p.semaphore.Acquire(ctx))
}

func (p *permits) TryAcquire(ctx context.Context) (*zk.Permit, error) {
	return p.keep(p.semaphore.TryAcquire(ctx))
}

func (p *permits) Release(ctx context.Context) error {
	if len(p.held) == 0 {
		return zk.ErrNotHeld
	}
	oldest := p.held[0]
	p.held = p.held[1:]
	return oldest.Release(ctx)
}

func (p *permits) keep(permit *zk.Permit, err error) (*zk.Permit, error) {
	if err == nil {
		p.held = append(p.held, permit)
	}
	return permit, err
}
