package flawed

import (
	"context"
	"errors"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/queue"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// nilHold panics when its create goes unanswered: it drops that error, and so returns a nil hold
// for its caller to use.
func nilHold() recipes.Recipe {
	return mutex("zk-nil-hold", "ignores the error of a lost create, and panics", func(line queue.Line) locker {
		line.Steps.Join = func(ctx context.Context, t *queue.Ticket) error { return t.Create(ctx) }
		return nilHoldLock{newLocker(line)}
	})
}

type nilHoldLock struct{ locker }

func (l nilHoldLock) Acquire(ctx context.Context) (*queue.Hold, error) {
	return ignoreInterruption(l.locker.Acquire(ctx))
}

func (l nilHoldLock) TryAcquire(ctx context.Context) (*queue.Hold, error) {
	return ignoreInterruption(l.locker.TryAcquire(ctx))
}

func ignoreInterruption(hold *queue.Hold, err error) (*queue.Hold, error) {
	if errors.Is(err, session.ErrInterrupted) {
		return hold, nil
	}
	return hold, err
}
