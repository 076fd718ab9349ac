package workloads

import (
	"sync"
	"time"

	"github.com/lockpick/lockpick/internal/network"
)

// A client spins if it asks the same thing so many times, this soon after one another on average.
const (
	spinRounds   = 50
	spinInterval = 4 * time.Millisecond
)

// waiting works out from a call's messages whether its client now waits for someone else. The store may
// say so, as with a watch or a blocking pop. Otherwise a client waits if it polls, or if it has had an
// answer and gone quiet.
type waiting struct {
	mu       sync.Mutex
	told     bool // the store's latest word has it waiting
	polls    bool
	answered time.Time // when its latest message came, if that was from the store
	replies  map[exchange]repeats
}

// exchange is a request and its result. The same one twice, with no event between, is a poll.
type exchange struct {
	server                int
	name, subject, result string
}

type repeats struct {
	count int
	first time.Time
}

// reset starts a new call.
func (w *waiting) reset() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.told, w.polls, w.answered = false, false, time.Time{}
	clear(w.replies)
}

// follow takes a message, sets its Polls, and reports whether it shows that the client spins.
func (w *waiting) follow(m *network.Message) (spins bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch m.Kind {
	case network.Request:
		w.told, w.answered = w.told || m.Waits, time.Time{}
	case network.Event:
		w.told, w.polls, w.answered = false, false, time.Now()
		clear(w.replies)
	case network.Reply:
		w.told, w.answered = m.Waits, time.Now()
		spins = w.count(exchange{m.Conn.Server, m.Name, m.Subject, m.Result})
	}
	m.Polls = w.polls
	return spins
}

func (w *waiting) count(e exchange) (spins bool) {
	if w.replies == nil {
		w.replies = map[exchange]repeats{}
	}
	r := w.replies[e]
	if r.count == 0 {
		r.first = w.answered
	}
	r.count++
	w.replies[e], w.polls = r, w.polls || r.count > 1
	return r.count == spinRounds && w.answered.Sub(r.first) < spinRounds*spinInterval
}

// parked reports whether the client waits, given how long a silence shows that.
func (w *waiting) parked(silence time.Duration) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.told || w.polls || !w.answered.IsZero() && time.Since(w.answered) > silence
}
