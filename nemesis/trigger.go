package nemesis

import (
	"context"
	"sync"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/scenarios"
)

// arm calls strike once, at the message that the point names. Nothing else passes on any of the client's
// connections until that calls resume.
func arm(ctx context.Context, line *store.Line, at scenarios.Point, strike func(m *network.Message, resume func())) (disarm func()) {
	var mu sync.Mutex
	left := max(1, at.Nth)
	return line.Intercept(func(m *network.Message) bool {
		if !matches(ctx, line, at, m) {
			return false
		}
		var resume func()
		mu.Lock()
		if left--; left == 0 {
			resume = line.Stall()
		}
		mu.Unlock()
		if resume == nil {
			return false
		}
		if at.After {
			go strike(m, resume)
		} else {
			strike(m, resume)
		}
		return at.After
	})
}

// matches takes a point with no name for any message that is not routine.
func matches(ctx context.Context, line *store.Line, at scenarios.Point, m *network.Message) bool {
	switch {
	case m.Kind != at.Kind || m.Check:
		return false
	case at.Name == "":
		return !m.Routine
	case m.Name != at.Name:
		return false
	case at.Result != "":
		return at.Result == scenarios.AnyResult || at.Result == m.Result
	case !m.Tentative:
		return true
	case m.Kind == network.Request:
		return line.Succeeds(ctx, m)
	}
	return m.Result == network.OK
}
