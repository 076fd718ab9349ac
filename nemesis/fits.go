package nemesis

import (
	"cmp"

	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/scenarios"
)

// Lack names what a cluster lacks for a step, if anything.
func Lack(step scenarios.Step, layout store.Layout) string {
	lack := LackOfRole(cmp.Or(step.Server, step.From), layout)
	if lack == "" && step.IsFault() && Named(step.Do).needs != nil {
		return Named(step.Do).needs(step, layout)
	}
	return lack
}

// LackOfRole returns the role if the cluster has no such server.
func LackOfRole(role string, layout store.Layout) string {
	if role == scenarios.Follower && layout.Voters < 2 || role == scenarios.Observer && layout.Observers == 0 {
		return role
	}
	return ""
}

func peers(step scenarios.Step, layout store.Layout) string {
	if step.Server != "" && !layout.Peers {
		return "replication"
	}
	return ""
}

func sessions(_ scenarios.Step, layout store.Layout) string {
	if !layout.Sessions {
		return "sessions"
	}
	return ""
}
