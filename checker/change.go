package checker

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lockpick/lockpick/history"
)

// How much of the recent past is kept, to pair a change with its request's call and with its reply.
const (
	callsKept   = 8
	changesKept = 32
)

// change is something that the witness saw happen in the store.
type change struct {
	at     instant
	entry  entryID
	effect history.Effect
	op     string
	script bool

	client   *client       // whose request made it; nil if the store did
	call     *call         // the latest that the client had begun when it sent that request
	sent     time.Duration // when it did
	answered bool          // the reply reached the client
	// tidy says that it only cleared away what that client alone had put there.
	tidy bool
}

// entryID names a key or a node.
type entryID struct {
	name   string
	server int
}

func (t *trial) changeEvent(m *moment) error {
	if m.Effect == "" || m.Entry == "" {
		return errors.New(`a change needs a "store_entry" and a "store_effect"`)
	}
	ch := &change{at: t.now, entry: entryID{m.Entry, m.Server}, effect: m.Effect, op: m.Op, script: m.Script, client: m.client, sent: m.Sent}
	if c := m.client; c != nil {
		ch.call, ch.answered = c.callAt(m.Sent), slices.Contains(c.answered, m.Sent)
	}
	m.change, m.lock.changes = ch, recent(m.lock.changes, ch, changesKept)
	t.apply(m.lock, ch, m.Term)
	if ch.call != nil {
		ch.call.lastChange = ch
	}
	return nil
}

// callAt returns the latest call that the client had begun by a time, or nil.
func (c *client) callAt(at time.Duration) *call {
	for _, call := range slices.Backward(c.calls) {
		if call.began.time <= at {
			return call
		}
	}
	return nil
}

// replyEvent notes that the reply to a request has reached its client. The witness may tell of that
// request's changes before or after.
func (t *trial) replyEvent(m *moment) {
	c := m.client
	c.answered = recent(c.answered, m.Sent, changesKept)
	if c.call.pending() {
		c.call.lastAsked = max(c.call.lastAsked, m.Sent)
	}
	for _, ch := range m.lock.changes {
		if ch.client == c && ch.sent == m.Sent {
			ch.answered = true
		}
	}
}

// sawAll reports whether the witness has missed nothing under a lock since an instant.
func (t *trial) sawAll(l *lock, since instant) bool {
	return t.terms.Witnessed && l.gap.before(since)
}

// lateAfter is how long after it was sent a request must take effect for a story to say when that was.
const lateAfter = 50 * time.Millisecond

// line tells the change in a story.
func (ch *change) line() entry {
	name := history.Abridge(ch.entry.name)
	if ch.entry.server != 0 {
		name += fmt.Sprint(" on server-", ch.entry.server)
	}
	e := entry{at: ch.at, client: ch.client}
	switch {
	case ch.client == nil:
		e.text = name + " expires"
	case ch.script:
		e.text = fmt.Sprintf("its script's %s %s takes effect", ch.op, name)
	default:
		e.text = fmt.Sprintf("its %s %s takes effect", ch.op, name)
	}
	if ch.client != nil && ch.at.time-ch.sent > lateAfter {
		e.text += fmt.Sprintf(", although it was sent at %dms", ch.sent.Milliseconds())
	}
	return e
}
