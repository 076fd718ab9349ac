package zk

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/lockpick/lockpick/recipes/internal/queue"
)

// Semaphore lets a limited number of permits be held at once. Each acquire takes another, so with
// a limit of one it is a mutex that is not reentrant. Goroutines can share it.
type Semaphore struct {
	line queue.Line

	mu sync.Mutex
	// Owners are used again because each waits for its last node to go before it queues. A try
	// would otherwise find the node of an acquire that has just given up.
	idle []queue.Handle
}

// Permit is a hold on one of a semaphore's permits. Others hold at the same time, so its token
// cannot fence them out.
type Permit struct {
	*Hold
	semaphore *Semaphore
	owner     queue.Handle
	released  atomic.Bool
}

// Semaphore returns the semaphore at path. Everyone who uses it must give the same number of permits.
func (c *Client) Semaphore(path string, permits int) *Semaphore {
	return &Semaphore{line: queue.NewSemaphore(c.sessions, path, permits)}
}

// Acquire waits for a permit until the context ends. After an error there is nothing to release.
func (s *Semaphore) Acquire(ctx context.Context) (*Permit, error) {
	return s.acquire(ctx, queue.Handle.Acquire)
}

// TryAcquire is like Acquire, but returns [ErrBusy] rather than wait for someone else.
func (s *Semaphore) TryAcquire(ctx context.Context) (*Permit, error) {
	return s.acquire(ctx, queue.Handle.TryAcquire)
}

// Release gives the permit back, with the errors of [Mutex.Release].
func (p *Permit) Release(ctx context.Context) error {
	if p.released.Swap(true) {
		return ErrNotHeld
	}
	defer p.semaphore.rest(p.owner)
	return p.owner.Release(ctx)
}

func (s *Semaphore) acquire(ctx context.Context, acquire func(queue.Handle, context.Context) (*queue.Hold, error)) (*Permit, error) {
	owner := s.owner()
	hold, err := wrap(acquire(owner, ctx))
	if err != nil {
		s.rest(owner)
		return nil, err
	}
	return &Permit{Hold: hold, semaphore: s, owner: owner}, nil
}

func (s *Semaphore) owner() queue.Handle {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := len(s.idle) - 1
	if last < 0 {
		return queue.NewOwner(s.line).Handle(queue.Permit)
	}
	owner := s.idle[last]
	s.idle = s.idle[:last]
	return owner
}

func (s *Semaphore) rest(owner queue.Handle) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, owner)
}
