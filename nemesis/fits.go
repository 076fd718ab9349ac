package nemesis

import (
	"errors"
	"slices"

	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/scenarios"
)

// Fits says what a cluster lacks for a step, if anything.
func Fits(step scenarios.Step, layout store.Layout) error {
	if err := HasRole(step.Server, layout); err != nil {
		return err
	}
	i := slices.IndexFunc(Faults, func(f Fault) bool { return f.Name == step.Do })
	if i < 0 || Faults[i].needs == nil {
		return nil
	}
	return Faults[i].needs(step, layout)
}

// HasRole says why a cluster has no server of a role, if it has none.
func HasRole(role string, layout store.Layout) error {
	switch {
	case role == scenarios.Follower && layout.Voters < 2:
		return errors.New("has no follower")
	case role == scenarios.Observer && layout.Observers == 0:
		return errors.New("has no observer")
	}
	return nil
}

func peers(step scenarios.Step, layout store.Layout) error {
	if step.Server != "" && !layout.Peers {
		return errors.New("has no links between servers")
	}
	return nil
}

func sessions(_ scenarios.Step, layout store.Layout) error {
	if !layout.Sessions {
		return errors.New("has no sessions")
	}
	return nil
}
