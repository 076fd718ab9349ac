package workloads

import (
	"context"
	"slices"
	"time"

	"github.com/lockpick/lockpick/internal/wait"
)

// slack is how far past the bound the harness waits, so that the history surely shows it passed.
const slack = 150 * time.Millisecond

// until waits for the client's tasks to end, or for enough to say that waiting is over.
func (c *Client) until(ctx context.Context, enough func() bool) error {
	for every := time.Millisecond; ; every = min(2*every, 20*time.Millisecond) {
		select {
		case <-c.idle():
			return nil
		case <-c.gone:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(every):
		}
		if enough() {
			return nil
		}
	}
}

// await waits for the client's tasks to end, or until the history shows that they never will.
func (c *Client) await(ctx context.Context) error {
	return c.awaitUnless(ctx, func() bool { return false })
}

func (c *Client) awaitUnless(ctx context.Context, enough func() bool) error {
	g := c.group
	return c.until(ctx, func() bool {
		if enough() {
			return true
		}
		w, _ := c.pending()
		if quiet, _ := g.trouble.quiet(); quiet < g.Bound+slack {
			return false
		}
		if w == nil || w.deadline.IsZero() || w.campaign {
			return true
		}
		if g.stuck() {
			w.giveUp()
		}
		return time.Since(w.deadline) > g.Bound+slack
	})
}

// stuck reports whether nothing has happened for the bound, with no holder or fault to explain it.
func (g *Group) stuck() bool {
	quiet, faulty := g.trouble.quiet()
	return quiet >= g.Bound+slack && !faulty && !g.held()
}

func (g *Group) held() bool {
	return slices.ContainsFunc(g.resources, func(r *resource) bool { return len(r.holders()) > 0 })
}

// awaitLeader gives candidates the time to produce a leader before any of them resigns.
func (g *Group) awaitLeader(ctx context.Context) error {
	return wait.Until(ctx, 5*time.Millisecond, func() (bool, error) {
		_, faulty := g.trouble.quiet()
		return faulty || g.held() || g.stuck() || !slices.ContainsFunc(g.Clients(), func(c *Client) bool {
			_, candidate := c.pending()
			return candidate && !closed(c.idle())
		}), nil
	})
}
