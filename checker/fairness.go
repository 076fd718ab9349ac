package checker

import (
	"fmt"
	"slices"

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
}

// watchFairness finds an acquire that is granted before one that was ahead of it in the queue.
func watchFairness(j judge) watcher {
	if !j.promises(recipes.Fair) || !j.exclusive() || !j.timed() {
		return watcher{}
	}
	queues := table[*lock, []*ticket]{}
	return watcher{observe: func(m *moment) {
		if m.lock == nil || m.call == nil && m.F != history.Queued {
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
		case m.meaning == granted:
			t := (*queue)[i]
			*queue = slices.Delete(*queue, i, i+1)
			if t.places == 1 && !j.touched(m.client, t.call.began) {
				t.serve(j, m, *queue)
			}
		}
	}}
}

func (t *ticket) serve(j judge, m *moment, waiting []*ticket) {
	if by := t.passedBy; by != nil && by.place > t.place {
		j.report(j.breach(m, false, func() telling {
			return telling{
				message: fmt.Sprintf("%s was granted before %s, which was ahead of it in the queue",
					by.call.client.name, m.client.name),
				last: fmt.Sprintf("granted from place %d, after %s from place %d",
					t.place, by.call.client.name, by.place),
				calls: []*call{by.call},
			}
		}))
	}
	t.passedBy = nil // or every ticket would keep the one before it alive
	for _, w := range waiting {
		if w.call.conflicts(t.call.use) && (w.passedBy == nil || w.passedBy.place < t.place) {
			w.passedBy = t
		}
	}
}
