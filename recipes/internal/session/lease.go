package session

import (
	"slices"
	"sync"
	"time"
)

// lease works out until when the leader cannot time the session out.
//
// The leader restarts a session's timer when it hears of a request. An answer does not show that
// it has: a follower answers pings by itself, even when cut off, and reports them up to half a tick
// later. Nor does a committed write show it for that write, whose report may still be waiting. What
// a commit does show is that the server was in touch with the leader of a quorum, and so has made
// the reports that were due before the write was sent. A timeout is normally two ticks or more, so
// a report is due within a quarter of it. A handshake goes to the leader directly, and is due at once.
type lease struct {
	mu       sync.Mutex
	timeout  time.Duration
	deadline time.Time
	contact  time.Time
	pending  []request // on this connection
	touches  []touch   // on this connection, oldest first, not yet proved
}

type request struct {
	xid, op int32
	sent    time.Time
}

// touch is a request that the server is known to have received.
type touch struct {
	sent time.Time // the leader's timer restarts no earlier than this
	due  time.Time // a write sent from then on proves that it has
}

// terms is a lease at one moment.
type terms struct {
	timeout                    time.Duration
	deadline, renewAt, contact time.Time
}

// expiry keeps back a tenth of the timeout, for clocks that run at different rates and for the
// holder to stop in.
func (l *lease) expiry(touched time.Time) time.Time { return touched.Add(l.timeout * 9 / 10) }

// connected forgets the last connection: a commit on this one says nothing about that server.
func (l *lease) connected(hello time.Time, timeout time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timeout, l.contact = timeout, hello
	l.pending = l.pending[:0]
	l.touches = append(l.touches[:0], touch{sent: hello, due: hello})
	if limit := l.expiry(hello); limit.Before(l.deadline) {
		l.deadline = limit // this server grants less time than the last
	}
}

func (l *lease) sent(xid, op int32, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = append(l.pending, request{xid, op, now})
}

// answered takes a reply. Pings share one xid and are answered in order.
func (l *lease) answered(xid int32, committed func(op int32) bool, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.pending, func(r request) bool { return r.xid == xid })
	if i < 0 {
		return
	}
	r := l.pending[i]
	l.pending = slices.Delete(l.pending, i, i+1)
	l.contact = r.sent
	if committed(r.op) {
		l.prove(r.sent)
	}
	l.remember(touch{sent: r.sent, due: now.Add(l.timeout / 4)}, now)
}

func (l *lease) prove(write time.Time) {
	for len(l.touches) > 0 && !l.touches[0].due.After(write) {
		if expiry := l.expiry(l.touches[0].sent); expiry.After(l.deadline) {
			l.deadline = expiry
		}
		l.touches = l.touches[1:]
	}
}

// remember keeps the list short, however busy or idle the client: it skips a touch that adds
// little to the last, and drops those too old to prove any time that is still to come.
func (l *lease) remember(t touch, now time.Time) {
	for len(l.touches) > 0 && l.expiry(l.touches[0].sent).Before(now) {
		l.touches = l.touches[1:]
	}
	if n := len(l.touches); n == 0 || t.sent.Sub(l.touches[n-1].sent) >= l.timeout/32 {
		l.touches = append(l.touches, t)
	}
}

func (l *lease) read() terms {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Renew with half the timeout in hand, but not before a write would prove something.
	renewAt := l.deadline.Add(-l.timeout / 2)
	if len(l.touches) > 0 && l.touches[0].due.After(renewAt) {
		renewAt = l.touches[0].due
	}
	return terms{timeout: l.timeout, deadline: l.deadline, renewAt: renewAt, contact: l.contact}
}
