package checker

import (
	"fmt"
	"slices"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// ticket is an outermost acquire and its place in the queue.
type ticket struct {
	call   *call
	place  int64
	places int // one that queued twice, or was not seen to, has no place to be judged by
	// passedBy is the latest in the queue of the rivals that were granted while this one waited.
	// They are compared only at its own grant, since its place may be recorded after theirs.
	passedBy *ticket

	// Where the store gives no places, a waiter is ahead of those that ask once it has surely joined the queue.
	joined     time.Duration // by when it surely had; zero until the store has heard of it
	passedLate *ticket       // one that asked after that, and was granted first
}

// watchFairness finds an acquire that is granted before one that was ahead of it in the queue.
func watchFairness(j judge) watcher {
	if !j.promises(recipes.Fair) || !j.timed() {
		return watcher{}
	}
	if !j.exclusive() {
		return unjudgeable
	}
	queues := table[*lock, []*ticket]{}
	return watcher{observe: func(m *moment) {
		if m.lock == nil || m.client == nil || m.call == nil && m.F != history.Queued && m.Sent == 0 {
			return
		}
		queue := queues.of(m.lock)
		i := slices.IndexFunc(*queue, func(t *ticket) bool { return t.call.client == m.client })
		if i >= 0 && (*queue)[i].call != m.client.call { // it gave that one up
			*queue, i = slices.Delete(*queue, i, i+1), -1
		}
		switch {
		case i < 0 && m.meaning == invoked && m.F == history.Acquire && m.call.outermost():
			*queue = append(*queue, &ticket{call: m.call})
		case i < 0:
		case m.F == history.Queued:
			if t := (*queue)[i]; t.places == 0 || t.place != m.Place {
				t.place, t.places = m.Place, t.places+1
			}
		case m.call == nil:
			(*queue)[i].heard(j, m)
		case m.meaning == invoked && !j.election(): // It left the queue when its time ran out.
			(*queue)[i].joined, (*queue)[i].passedLate = 0, nil
		case m.meaning == granted:
			t := (*queue)[i]
			*queue = slices.Delete(*queue, i, i+1)
			switch {
			case j.touched(m.client, t.call.began):
			case t.places == 1:
				t.serve(j, m, *queue)
			case t.places == 0:
				t.serveByTime(j, m, *queue)
			}
		}
	}}
}

func (t *ticket) serve(j judge, m *moment, waiting []*ticket) {
	if by := t.passedBy; by != nil && by.place > t.place {
		b := j.breach(m, false, func() telling {
			return telling{
				message: fmt.Sprintf("%s was granted before %s, which was ahead of it in the queue",
					by.call.client.name, m.client.name),
				last: fmt.Sprintf("granted from place %d, after %s from place %d",
					t.place, by.call.client.name, by.place),
				calls: []*call{by.call},
			}
		})
		b.mechanism = overtaken
		j.report(b)
	}
	t.passedBy = nil // or every ticket would keep the one before it alive
	for _, w := range waiting {
		if w.call.conflicts(t.call.use) && w.places == 1 {
			j.exerciseFairness()
		}
		if w.call.conflicts(t.call.use) && (w.passedBy == nil || w.passedBy.place < t.place) {
			w.passedBy = t
		}
	}
}

const overtaken = "fairness/overtaken"

func (j judge) exerciseFairness() {
	j.exercise()
	j.exercisePromise(recipes.Fair)
}

// heard takes the first sign that the store has a waiter's request. Joining may take a few more round trips.
func (t *ticket) heard(j judge, m *moment) {
	const roundTrips = 8
	if j.terms.Witnessed && t.joined == 0 && t.call.pending() && m.Sent >= t.call.invoked.time {
		t.joined = j.now.time + max(j.terms.Lease/10, roundTrips*(j.now.time-m.Sent))
	}
}

// ahead reports whether the ticket had surely joined the queue before another was asked for.
func (t *ticket) ahead(o *ticket) bool {
	return t.places == 0 && t.joined > 0 && t.joined < o.call.began.time && t.call.conflicts(o.call.use)
}

// serveByTime is serve for a store that gives no places. A slow machine can upset it, so it finds suspects.
func (t *ticket) serveByTime(j judge, m *moment, waiting []*ticket) {
	if by := t.passedLate; by != nil {
		b := j.breach(m, true, func() telling {
			head := rounded(by.call.began.time - t.call.invoked.time)
			return telling{
				message: fmt.Sprintf("%s was granted before %s, which had been waiting for %v when it asked", by.call.client.name, m.client.name, head),
				last:    fmt.Sprintf("granted after %s, which asked %v later", by.call.client.name, head),
				calls:   []*call{by.call},
			}
		})
		b.mechanism = overtaken
		j.report(b)
	}
	t.passedLate = nil
	for _, w := range waiting {
		if t.ahead(w) {
			j.exerciseFairness()
		}
		if w.ahead(t) && w.call.pending() && w.passedLate == nil {
			w.passedLate = t
		}
	}
}
