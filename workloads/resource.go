package workloads

import (
	"slices"
	"sync"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// resource is one lock, its holders, and the counter that it guards. Holders read the counter and
// write back one more, so a broken lock shows as lost updates. Like a careful database, the counter
// refuses a token below the highest that a writer has shown it.
type resource struct {
	path string
	key  string // in the history

	mu      sync.Mutex
	holds   []*hold   // that have not been lost or released
	granted time.Time // the latest hold
	value   int64
	highest int64

	cache    cache
	newcomer *Client // that the wrap-up has added
}

func (r *resource) holders() []*hold {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.holds)
}

// add returns the holds of others that the new one conflicts with, and when the previous one began.
func (r *resource) add(h *hold) (rivals []*hold, previous time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, other := range r.holds {
		if other.client != h.client && (other.mode == recipes.Write || h.mode == recipes.Write) {
			rivals = append(rivals, other)
		}
	}
	r.holds = append(r.holds, h)
	previous, r.granted = r.granted, h.granted
	return rivals, previous
}

func (r *resource) remove(h *hold) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.holds = slices.DeleteFunc(r.holds, func(other *hold) bool { return other == h })
}

func (r *resource) read(h *hold) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e := history.Event{Type: history.OK, F: history.Read, Mode: h.mode, Token: h.token, Value: history.Int(r.value)}
	if h.mode == recipes.Write {
		// A read raises the fence too, or an old holder could write between it and the new one's write.
		r.highest = max(r.highest, h.token)
		h.next = r.value + 1
	}
	h.client.record(e)
}

// write stores what the holder made of its read, once.
func (r *resource) write(h *hold) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if h.next == 0 || closed(h.client.gone) {
		return
	}
	e := history.Event{Type: history.Fail, F: history.Write, Mode: h.mode, Token: h.token, Value: history.Int(h.next)}
	if h.token >= r.highest {
		e.Type, r.value = history.OK, h.next
	}
	h.next = 0
	h.client.record(e)
}
