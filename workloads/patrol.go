package workloads

import (
	"context"
	"fmt"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/wait"
)

// patrol asks the holders now and then, and watches for a machine that has fallen behind.
func (g *Group) patrol(ctx context.Context, last time.Time) {
	every := min(g.Lease/10, 100*time.Millisecond)
	upheavals, losses := g.Cluster.Upheavals.Load(), g.Cluster.Losses.Load()
	for over := false; !over; {
		over = wait.For(ctx, every) != nil
		now := time.Now()
		if lag := now.Sub(last) - every; g.lagged("the harness", lag) {
			g.starved("the harness stalled for %s", lag.Round(time.Millisecond))
		}
		last = now
		if now := g.Cluster.Upheavals.Load(); now != upheavals {
			if upheavals = now; !g.trouble.touches(history.Nemesis, g.Bound) {
				g.starved("the servers regrouped with no fault on them")
			}
		}
		if now := g.Cluster.Losses.Load(); now != losses {
			losses = now
			g.starved("the servers lost writes that they had acknowledged, which is their own bug")
		}
		for _, r := range g.resources {
			for _, h := range r.holders() {
				if h.client.asking.idle() && !over {
					go h.ask()
				}
			}
		}
	}
}

func (g *Group) starved(format string, args ...any) {
	g.observe(history.Starved, fmt.Sprintf(format, args...))
}

// lagged takes note of a delay that no fault explains, and reports whether it starves the trial.
func (g *Group) lagged(who string, lag time.Duration) bool {
	if lag > g.Lease/10 && !g.strained.Swap(true) {
		g.observe(history.Strained, fmt.Sprintf("%s was %s late", who, lag.Round(time.Millisecond)))
	}
	return lag > g.Lease/3
}
