package checker

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// instant is a point in a history. Order goes by pos alone, and time serves only for bounds and
// stories. Events take the even positions from 2, which leaves the odd ones for what happens
// between two events, and the zero instant for "not yet".
type instant struct {
	pos  int64
	time time.Duration
}

func (i instant) reached() bool         { return i.pos != 0 }
func (i instant) before(o instant) bool { return i.pos < o.pos }

// meaning is what an event did to the state of a client.
type meaning int

const (
	nothing  meaning = iota
	invoked          // an acquire or a release began
	granted          // an acquire began a new hold
	returned         // an acquire or a release ended in any other way
	saidYes          // a check confirmed a hold
	saidNo           // a check ended a hold
	crashed          // a fault removed the client
)

// moment is an event with the state that it concerns. What does not apply is nil.
type moment struct {
	history.Event
	meaning meaning
	client  *client
	lock    *lock
	call    *call
	hold    *hold
	change  *change
	// overwritten is the state of the resource that a lost update wiped out.
	overwritten *resource
}

// trial follows a history: who holds what, who waits, and which faults are about. It finds no
// violations itself; the guarantees' watchers do.
type trial struct {
	options   Options
	unchecked bool // a successful release counts as a yes

	header          *history.Header
	terms           history.Header // the header with its defaults filled in, or the defaults alone
	watchers        []watcher
	term            time.Duration // the time to live that the witness has seen the lock given
	now             instant
	moment          moment
	ended           bool
	starved         bool
	strained        bool
	doubts          []string
	warnings, notes []string
	exercised       []recipes.Promise
	counts          Counts
	lostUntouched   bool // a holder has said no with no fault to explain it
	anyGrant        bool
	probed          bool // a call of the wrap-up has succeeded
	anyYes          bool
	clients         []*client // in order of appearance, to keep reports deterministic
	latestCaller    *client
	byProcess       map[history.Process]*client
	locks           map[string]*lock

	forgotten             instant // when it last looked for what to forget
	forgetAt, forgetEvery int     // how many clients and locks make it look again

	nemesis  nemesis
	unjudged unjudged
	findings findings
}

func newTrial(options Options, unchecked bool) *trial {
	return &trial{
		options:     options,
		unchecked:   unchecked,
		byProcess:   map[history.Process]*client{},
		locks:       map[string]*lock{},
		forgetEvery: forgetEvery,
		unjudged:    unjudged{batch: batchSize, backlog: backlogLimit},
	}
}

// begin fixes the terms, and with them the guarantees that apply.
func (t *trial) begin(header *history.Header) {
	if t.header = header; header != nil {
		t.terms = *header
	}
	t.terms.Permits = max(1, cmp.Or(t.options.Permits, t.terms.Permits))
	if t.terms.Bound == 0 && t.terms.Lease > 0 {
		t.terms.Bound = history.DefaultBound(t.terms.Lease)
	}
	for i, g := range guarantees {
		t.watchers = append(t.watchers, g.watch(judge{t, g.name, i}))
	}
}

// timed reports whether there is a bound, without which no delay is too long and no fault is over.
func (t *trial) timed() bool { return t.terms.Bound > 0 }

func (t *trial) grantedLease() time.Duration {
	return history.GrantedLease(t.terms.Lease, t.term, t.terms.Bound)
}

func (t *trial) promises(p recipes.Promise) bool { return slices.Contains(t.terms.Promises, p) }

func (t *trial) election() bool { return t.terms.Kind == recipes.Election }

// exclusive reports whether a write excludes everyone, as it does in all but a semaphore.
func (t *trial) exclusive() bool { return t.terms.Permits == 1 }

func (t *trial) add(e *history.Event) error {
	switch {
	case t.ended:
		return errors.New("an event follows the end of the history")
	case !t.now.reached():
		t.begin(e.Header)
	case e.Header != nil:
		return errors.New("a header must be the first event")
	}
	if t.options.Strict && (e.Mode == recipes.Read || !t.exclusive() || !t.terms.Kind.Locks()) {
		return errors.New("the strict model is a mutex: it has no read mode and only one permit")
	}
	// Jepsen's threads take their timestamps before they append, so time can step back.
	t.now = instant{t.now.pos + 2, max(t.now.time, e.Time)}
	t.lapseExcuses()

	m := &t.moment
	*m = moment{Event: *e}
	var err error
	switch e.Process {
	case history.Runner:
		err = t.runnerEvent(m)
	case history.Nemesis:
		err = t.nemesisEvent(m)
	default:
		err = t.clientEvent(m)
	}
	if err != nil {
		return err
	}
	for _, w := range t.watchers {
		if w.observe != nil {
			w.observe(m)
		}
	}
	if t.unjudged.fresh >= t.unjudged.batch {
		t.settle(false)
	}
	t.forget()
	return nil
}

func (t *trial) runnerEvent(m *moment) error {
	switch m.F {
	case history.Starved:
		t.starved = true
	case history.Strained:
		t.strained = true
	case history.End:
		t.ended = true
	case history.Bypassed:
		t.doubt(cmp.Or(m.Text, "a client got round its proxies"))
	case history.Misused:
		t.doubt(cmp.Or(m.Text, "the adapter broke its contract"))
	case history.Warning:
		t.warnings = appendNew(t.warnings, m.Text)
	case history.Exited: // The story is that of the latest fault's victim or, with no fault, of the latest call.
		c := t.nemesis.latestVictim
		if t.counts.Faults == 0 {
			c = t.latestCaller
		}
		if c != nil {
			m.client, m.lock = c, c.lock
		}
	case history.Hung:
		if m.Victim != nil {
			m.client = t.client(*m.Victim)
			m.lock = m.client.lock
		}
	case history.Gap:
		t.lock(m.Key).gap = t.now
	case history.Change:
		m.lock = t.lock(m.Key)
		return t.changeEvent(m)
	}
	return nil
}

const foreignCalls = "the history has calls that are not a lock's"

var callKinds = map[string]recipes.Kind{
	history.Add: recipes.Counter, history.Get: recipes.Counter,
	history.Register: recipes.Registry, history.Unregister: recipes.Registry, history.List: recipes.Registry,
}

func (t *trial) clientEvent(m *moment) (err error) {
	c := t.client(m.Process)
	t.elapse(c)
	m.client, m.lock, c.seen = c, c.lock, t.now
	if m.Key != "" || m.Type == history.Invoke || c.lock == nil {
		m.lock = t.lock(m.Key)
		c.join(m.lock)
	}
	switch m.F {
	case history.Acquire, history.Release:
		err = t.callEvent(m)
	case history.Check:
		err = t.checkEvent(m)
	case history.Read, history.Write:
		m.lock.guards = true
		t.resourceEvent(m)
	case history.Add, history.Get, history.Register, history.Unregister, history.List:
		if t.terms.Kind != callKinds[m.F] { // Jepsen's calls of these names mean something else.
			t.doubt(foreignCalls)
			break
		}
		err = t.callEvent(m)
	case history.Wire, history.Note:
		c.write(t.now, entry{text: m.Text})
		if m.F == history.Wire && m.Sent > 0 {
			t.replyEvent(m)
		}
	case history.Change:
		if !t.terms.Witnessed {
			t.doubt(foreignCalls)
			break
		}
		err = t.changeEvent(m)
	case history.Update:
		m.lock.guards = true
	case history.Queued, history.Leftover, history.Lookup:
	default:
		t.doubt(foreignCalls)
	}
	if err != nil {
		return fmt.Errorf("process %d: %w", m.Process, err)
	}
	return nil
}

func (t *trial) elapse(clients ...*client) {
	for _, w := range t.watchers {
		if w.elapse != nil {
			for _, c := range clients {
				w.elapse(c)
			}
		}
	}
}
