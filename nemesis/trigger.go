package nemesis

import (
	"context"
	"sync"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/scenarios"
)

// arm calls strike once, at the message that the point names.
func arm(ctx context.Context, line *store.Line, at scenarios.Point, strike func(*network.Message)) (disarm func()) {
	var mu sync.Mutex
	left := max(1, at.Nth)
	return line.Intercept(func(m *network.Message) bool {
		if !matches(ctx, line, at, m) {
			return false
		}
		mu.Lock()
		left--
		due := left == 0
		mu.Unlock()
		switch {
		case !due:
			return false
		case !at.After:
			strike(m)
			return false
		}
		// This message goes through, and no other until the fault has struck.
		resume := line.Stall()
		go func() {
			defer resume()
			strike(m)
		}()
		return true
	})
}

// matches takes a point with no name for any message that is not routine.
func matches(ctx context.Context, line *store.Line, at scenarios.Point, m *network.Message) bool {
	switch {
	case m.Kind != at.Kind:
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
