package queue

import (
	"context"
	"errors"
	"sync"

	"github.com/lockpick/lockpick/recipes/internal/session"
)

var (
	// ErrNotHeld means that a release had no acquire to undo.
	ErrNotHeld = errors.New("zk: the lock is not held by this owner")
	// ErrUpgrade means that a reader asked to write. Two that did would wait for each other for ever.
	ErrUpgrade = errors.New("zk: a read hold cannot be upgraded")
)

// Owner is the party that a lock is reentrant for. It has at most one node in line, on which its
// exclusive and its shared holds both rest.
type Owner struct {
	line      Line
	acquiring gate

	mu        sync.Mutex
	claim     *Claim // the latest, which may have ended
	exclusive nest
	shared    nest
}

// gate admits one acquire at a time. Unlike a sync.Mutex, it lets those who wait give up.
type gate chan struct{}

func (g gate) enter(ctx context.Context) error {
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g gate) exit() { <-g }

// nest is a hold and the number of releases that it is owed.
type nest struct {
	hold  *Hold
	depth int
}

// NewOwner returns an owner that holds nothing.
func NewOwner(line Line) *Owner { return &Owner{line: line, acquiring: make(gate, 1)} }

// Handle is an owner's lock of one kind.
type Handle struct {
	owner *Owner
	kind  Kind
	nest  *nest
}

// Handle returns the owner's lock of the given kind.
func (o *Owner) Handle(kind Kind) Handle {
	if kind.shared() {
		return Handle{o, kind, &o.shared}
	}
	return Handle{o, kind, &o.exclusive}
}

// Acquire waits for the lock. After an error, nothing more is held than before.
func (h Handle) Acquire(ctx context.Context) (*Hold, error) { return h.acquire(ctx, false) }

// TryAcquire returns ErrBusy rather than wait for someone else.
func (h Handle) TryAcquire(ctx context.Context) (*Hold, error) { return h.acquire(ctx, true) }

func (h Handle) acquire(ctx context.Context, try bool) (*Hold, error) {
	o := h.owner
	if err := o.acquiring.enter(ctx); err != nil {
		return nil, err
	}
	defer o.acquiring.exit()
	if hold, err := h.reenter(); hold != nil || err != nil {
		return hold, err
	}
	if o.claim != nil {
		_ = o.claim.Left(ctx) // or a try would find our own last node ahead
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	claim := o.line.Claim(h.kind, try)
	err := claim.Await(ctx)
	if errors.Is(err, ErrBusy) {
		_ = claim.Left(ctx) // or someone else's try would find this one ahead
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.claim = claim
	if err != nil {
		claim.Abandon()
		return nil, err
	}
	return h.enter(), nil
}

// reenter returns neither a hold nor an error if the owner has to queue.
func (h Handle) reenter() (*Hold, error) {
	o := h.owner
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.exclusive.depth+o.shared.depth == 0:
		return nil, nil
	case !o.claim.valid():
		return nil, ErrLost
	case o.exclusive.depth == 0 && !h.kind.shared():
		return nil, ErrUpgrade
	default:
		return h.enter(), nil
	}
}

func (h Handle) enter() *Hold {
	if h.nest.depth == 0 {
		h.nest.hold = h.owner.claim.NewHold()
	}
	h.nest.depth++
	return h.nest.hold
}

// Release undoes one acquire, whatever it returns, unless that is ErrNotHeld. If the context ends
// before the server has answered, the work goes on in the background.
func (h Handle) Release(ctx context.Context) error {
	work, err := h.exit()
	if work == nil {
		return err
	}
	return work.Wait(ctx)
}

// exit returns the background work that the release has started, if any.
func (h Handle) exit() (*session.Outcome, error) {
	o := h.owner
	o.mu.Lock()
	defer o.mu.Unlock()
	if h.nest.depth == 0 {
		return nil, ErrNotHeld
	}
	h.nest.depth--
	if !o.claim.valid() {
		return nil, ErrLost // and the claim is removing its node already
	}
	if h.nest.depth > 0 {
		return nil, nil
	}
	h.nest.hold.cancel(ErrReleased)
	switch {
	case o.exclusive.depth > 0:
		return nil, nil
	case o.shared.depth > 0:
		o.claim.downgrade <- struct{}{} // never blocks: with no upgrade, it happens once
		return o.claim.downgraded, nil
	default:
		o.claim.Abandon()
		return o.claim.left, nil
	}
}
