package explore

import (
	"context"
	"time"
)

// deepBudget is how long a search below depth 1 runs unless it is told.
const deepBudget = 5 * time.Minute

// When things end, in percent of the budget. The rest of a quarter is for stopping clients and servers.
const (
	searchWithFindingEnds = 75 // so that there is time to shrink it
	searchEnds            = 100
	workEnds              = 112 // on findings
)

// outOfBudget is a deadline, so that clients are closed in a hurry.
type outOfBudget struct{}

func (outOfBudget) Error() string        { return "the budget ran out" }
func (outOfBudget) Is(target error) bool { return target == context.DeadlineExceeded }

// keepToBudget ends the search, and then all work, in time.
func (e *Explorer) keepToBudget(endWork context.CancelCauseFunc) (cancel func()) {
	budget := e.Budget
	if budget == 0 && e.Depth > 1 {
		budget = deepBudget
	}
	var timers []*time.Timer
	at := func(percent time.Duration, f func()) {
		if budget > 0 {
			timers = append(timers, time.AfterFunc(budget/100*percent, f))
		}
	}
	at(searchWithFindingEnds, func() {
		if e.presentingNew() {
			e.stop(errBudget)
		}
	})
	at(searchEnds, func() { e.stop(errBudget) })
	at(workEnds, func() { endWork(errBudget) })
	return func() {
		for _, timer := range timers {
			timer.Stop()
		}
	}
}

// presentingNew reports whether a finding that fails the search is still being shrunk or replayed.
func (e *Explorer) presentingNew() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, id := range e.findings.byID {
		if id.spares != nil && e.Output.Known.Lacks(id.claim) {
			return true
		}
	}
	return false
}

// saveProved saves, as they are, the hits that need no confirming and that there was no time to shrink.
func (e *Explorer) saveProved() error {
	for _, h := range e.findings.busy() { // Nothing else is at work by now.
		if h.proved && !e.findings.of(h.ID).found() {
			if err := e.save(finding{first: h, small: h}); err != nil {
				return err
			}
		}
	}
	return nil
}
