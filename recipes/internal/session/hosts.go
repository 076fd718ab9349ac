package session

import (
	"context"
	"math/rand/v2"
	"net"
	"time"

	"github.com/lockpick/lockpick/internal/wait"
)

const (
	firstBackoff = 10 * time.Millisecond
	maxBackoff   = time.Second
	// minPatience keeps a very short session timeout from making every handshake look lost.
	minPatience = 250 * time.Millisecond
	// minAbsence is the least time without a connection after which a session is given up.
	minAbsence = time.Minute
)

// hosts takes the servers in turn and paces the attempts. It is a zk.HostProvider, and only the
// library's connecting goroutine uses it.
type hosts struct {
	session   *Session
	servers   []string
	next      int
	attempts  int       // since the last connection that lasted
	dialled   time.Time // the start of the last attempt
	connected bool      // whether the last attempt got a session
	lostAt    time.Time // zero before the first connection
}

func (h *hosts) Init(servers []string) error {
	h.servers = servers
	return nil
}

func (h *hosts) Len() int { return len(h.servers) }

func (h *hosts) Connected() { h.connected = true }

// Next reports the end of a round only once the session has ended. The library answers that
// report by sleeping for a second, but it is also the only moment at which it notices a Close.
func (h *hosts) Next() (server string, retryStart bool) {
	s := h.session
	if h.connected {
		h.connected, h.lostAt = false, time.Now()
		if time.Since(h.dialled) > backoffCap(s.Timeout()) {
			h.attempts = 0
		}
	}
	// A session can outlive its timeout, as when the whole ensemble is down, and resuming it is
	// the only way to remove its nodes at once. But an ensemble that has lost its data refuses
	// the old session for ever, without calling it expired.
	if !h.lostAt.IsZero() && time.Since(h.lostAt) > max(minAbsence, 10*s.Timeout()) {
		s.end()
	}
	server = h.servers[h.next]
	h.next = (h.next + 1) % len(h.servers)
	return server, s.ctx.Err() != nil
}

func (h *hosts) dial(network, address string, _ time.Duration) (net.Conn, error) {
	s := h.session
	timeout := s.Timeout()
	pause := backoff(h.attempts-len(h.servers), timeout)
	pause -= rand.N(pause/2 + 1) // so that clients that were cut together do not return together
	if err := wait.For(s.ctx, pause-time.Since(h.dialled)); err != nil {
		return nil, err
	}
	h.attempts++
	h.dialled = time.Now()

	patience := max(timeout/3, minPatience)
	ctx, cancel := context.WithTimeout(s.ctx, patience)
	defer cancel()
	conn, err := s.config.Dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	w := newWire(conn, s.conn, &s.lease, patience)
	s.mu.Lock()
	s.wire = w
	s.mu.Unlock()
	return w, nil
}

// backoff is the pause before the nth attempt after the first round, which has none.
func backoff(n int, timeout time.Duration) time.Duration {
	if n < 0 {
		return 0
	}
	return min(firstBackoff<<min(n, 10), backoffCap(timeout))
}

// backoffCap leaves time to try several servers within the one timeout that a new leader allows.
func backoffCap(timeout time.Duration) time.Duration { return min(timeout/5, maxBackoff) }
