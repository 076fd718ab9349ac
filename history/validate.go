package history

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lockpick/lockpick/internal/spelling"
	"github.com/lockpick/lockpick/recipes"
)

// The words that a history may use.
var (
	types        = []Type{Invoke, OK, Fail, Info}
	modes        = []recipes.Mode{recipes.Write, recipes.Read}
	clientEvents = []string{Acquire, Check, Release, Read, Write, Wire, Queued, Leftover, Add, Get, Register, Unregister, List, Lookup, Update, Note, Change}
	runnerEvents = []string{Begin, Starved, Strained, Traffic, Exited, Hung, Bypassed, Misused, Warning, Change, Gap, End}
)

// Validate says what is wrong with an event taken alone. Whether it fits the events before it is
// for the checker to say.
func (e *Event) Validate() error {
	if err := oneOf("type", e.Type, types); err != nil {
		return err
	}
	if e.Mode != "" {
		if err := oneOf("mode", e.Mode, modes); err != nil {
			return err
		}
	}
	if e.Effect != "" {
		if err := oneOf("store_effect", e.Effect, effects); err != nil {
			return err
		}
	}
	switch {
	case e.F == "":
		return errors.New(`the event has no "f"`)
	case e.Process < Runner:
		return fmt.Errorf("there is no process %d", e.Process)
	case e.Victim != nil && *e.Victim < 0:
		return errors.New(`"victim" must be a client's number`)
	case (e.Header != nil) != (e.Process == Runner && e.F == Begin):
		return errors.New(`the runner's "begin" event, and no other, must have a "header"`)
	case e.Header != nil:
		return e.Header.validate()
	case e.Process == Runner:
		return oneOf("f", e.F, runnerEvents)
	case e.Process == Nemesis:
		return nil
	case e.F == Check && e.Type == OK && e.Value != True && e.Value != False:
		return errors.New(`the answer to a check must have a "value" of true or false`)
	case !slices.Contains(clientEvents, e.F):
		// Other tools' histories have calls of their own, so only an evident slip is refused.
		if meant, slip := spelling.Slip(e.F, []string{Acquire, Check, Release}); slip {
			return fmt.Errorf("unknown call %q: is it %q?", e.F, meant)
		}
	}
	return nil
}

func (h *Header) validate() error {
	if err := h.checkVersion(); err != nil {
		return err
	}
	if h.Version < 0 || h.Permits < 0 || h.Lease < 0 || h.Bound < 0 {
		return errors.New("the header's version, permits, lease and bound cannot be negative")
	}
	for _, promise := range h.Promises {
		if err := oneOf("promises", promise, recipes.Promises); err != nil {
			return err
		}
	}
	for _, feature := range h.Lacks {
		if err := oneOf("lacks", feature, recipes.Features); err != nil {
			return err
		}
	}
	if h.Kind == "" {
		return nil
	}
	return oneOf("kind", h.Kind, recipes.Kinds)
}

func (h *Header) checkVersion() error {
	if h != nil && h.Version > Version {
		return fmt.Errorf("the history has format version %d, and this lockpick reads up to %d: upgrade it",
			h.Version, Version)
	}
	return nil
}

func oneOf[S ~string](field string, word S, words []S) error {
	if slices.Contains(words, word) {
		return nil
	}
	return fmt.Errorf("%q is %q, but must be one of %q", field, word, words)
}
