package explore

import (
	"fmt"
	"slices"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/scenarios"
)

const (
	// mostRepeats is how often a message that repeats on a timer is a point.
	mostRepeats = 2
	// A recording's round trips are quicker than a cohort's, and its pauses are the same.
	crowding = 4
	pause    = 80 * time.Millisecond
)

// point is a place for a fault: a message of a client, or a moment at which it holds or waits.
type point struct {
	client string
	at     *scenarios.Point // nil for an idle moment
	arm    int              // the step before which the fault is set
	next   int              // the first step that comes after it has fired

	time     time.Duration // in the recording
	distance time.Duration // from arm to the message, in a cohort
	// setting is what led up to it, in terms that do not depend on the script.
	setting string
}

// key is equal for the points of scripts that are the same up to there.
func (p point) key(s scenarios.Scenario) string {
	key := fmt.Sprint(s.Permits, s.Steps[:p.next], p.client)
	if p.at != nil {
		key += fmt.Sprint(" ", p.arm, " ", p.at)
	}
	return key
}

// pointsOf finds the points of a scenario in a recording of it.
func pointsOf(s scenarios.Scenario, trace []runner.Sighting) (points []point) {
	began := map[int]time.Duration{}
	walkers := map[string]*walker{}
	step := 0
	var clock, last time.Duration // as it would run in a crowd
	armed := map[int]time.Duration{}
	for i, seen := range trace {
		if !seen.Ping {
			if gap := seen.Time - last; gap > pause {
				clock += gap
			} else {
				clock += crowding * min(gap, 2*time.Millisecond)
			}
			last = seen.Time
		}
		if seen.Client == "" {
			if step, began[seen.Step], armed[seen.Step] = seen.Step, seen.Time, clock; step == len(s.Steps) {
				break
			}
		} else if seen.Kind == "" {
			walkers[seen.Client] = &walker{arm: seen.Step, call: s.Steps[seen.Step].Do, counts: map[scenarios.Point]int{}}
		} else if w := walkers[seen.Client]; w != nil {
			if p, ok := w.visit(seen, trace[i+1:]); ok {
				p.next, p.time, p.distance = after(s.Steps, step, seen.Client), seen.Time, clock-armed[w.arm]
				points = append(points, p)
			}
		}
	}
	return append(points, idlePoints(s.Steps, began)...)
}

func isCall(s scenarios.Step) bool { return s.Client != "" && !s.IsFault() && s.Do != scenarios.Await }

// after is the step that follows a message. A waiter wakes while the release before its await ends,
// or just later, and which of the two is luck.
func after(steps []scenarios.Step, step int, client string) int {
	if next := step + 1; next < len(steps) && steps[next].Do == scenarios.Await && steps[next].Client == client && steps[step].Client != client {
		return next + 1
	}
	return step + 1
}

// walker counts one client's messages from its latest call on, as a fault set before that call would.
type walker struct {
	arm    int
	call   string
	counts map[scenarios.Point]int
	recent [2]string // the latest replies
	polls  bool      // it has repeated itself, or asked again after being told to wait, with no event between
	told   bool
}

func (w *walker) visit(m runner.Sighting, rest []runner.Sighting) (point, bool) {
	at := scenarios.Point{Kind: m.Kind, Name: m.Name}
	if m.Ping { // It is no point, but a fault that waits for a later one of its name counts it.
		if m.Kind == network.Reply {
			at.Result = m.Result
		}
		w.counts[at]++
		return point{}, false
	}
	setting := fmt.Sprint(w.call, w.recent, m.Kind, m.Name, m.Result)
	w.polls = w.polls || m.Polls || w.told && m.Kind == network.Request && !m.Routine
	if !m.Routine {
		w.told = m.Waits
	}
	switch {
	case m.Kind == network.Request && m.Tentative && !succeeded(m, rest):
		return point{}, false // A scenario cannot name it. Its reply is a point.
	case m.Kind == network.Reply:
		w.recent = [2]string{w.recent[1], m.Name + " " + m.Result}
		// Naming the result keeps a count right however many polls came first.
		if !m.Tentative || m.Result != network.OK {
			at.Result = m.Result
		}
	}
	w.counts[at]++
	if nth := w.counts[at]; nth > mostRepeats && (m.Routine || w.polls) {
		return point{}, false
	} else if nth > 1 {
		at.Nth = nth
	}
	return point{client: m.Client, at: &at, arm: w.arm, setting: setting}, true
}

func succeeded(request runner.Sighting, rest []runner.Sighting) bool {
	i := slices.IndexFunc(rest, func(m runner.Sighting) bool {
		return m.Client == request.Client && m.Kind == network.Reply && m.Name == request.Name
	})
	return i < 0 || !rest[i].Tentative || rest[i].Result == network.OK
}

// idlePoints are the moments between steps, for each client that then holds, waits or is registered.
func idlePoints(steps []scenarios.Step, began map[int]time.Duration) (points []point) {
	open := map[string]int{}
	var clients []string
	var faults string
	for i, step := range steps {
		switch step.Do {
		case scenarios.Acquire, scenarios.Register:
			if open[step.Client]++; !slices.Contains(clients, step.Client) {
				clients = append(clients, step.Client)
			}
		case scenarios.Release, scenarios.Unregister:
			open[step.Client] = max(0, open[step.Client]-1)
		}
		if step.IsFault() {
			faults += step.Do + step.From + step.Client
			if step.At != nil {
				faults += step.At.Kind + step.At.Name
			}
		}
		next := i + 1
		at, reached := began[next]
		if !reached || step.IsFault() || step.Do == scenarios.Sleep || next < len(steps) && steps[next].Do == scenarios.Await {
			continue
		}
		for _, client := range clients {
			if open[client] > 0 {
				points = append(points, point{client: client, arm: next, next: next, time: at, setting: fmt.Sprint(faults, step.Do, open, client)})
			}
		}
	}
	return points
}
