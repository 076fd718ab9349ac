package page

import (
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

const (
	mostLanes = 48 // besides those of the clients in stories
	mostLocks = 32 // that are told apart
)

// trace follows a history's events, and turns them into spans. Its memory grows with the number of
// clients, and not with that of events.
type trace struct {
	witness  witness
	timeline *timeline // nil if there is nothing to draw

	header     *history.Header
	now        time.Duration
	clients    map[history.Process]*client
	lanes      []history.Process
	locks      []string
	faults     []*fault
	moreFaults int
	unhealed   map[int]*fault
	mostFaults int
	detail     *detail
	bins       *bins
}

type client struct {
	name         string
	lane         int // -1 if it has none
	calling      bool
	call         span
	waitingSince time.Duration
	holds        []hold
}

type hold struct {
	span
	key   string
	depth int
}

// readTrace takes as much of a history as can be read: a report must not fail for want of one.
func readTrace(path string, violations []checker.Violation, share budget) *trace {
	t := &trace{
		witness: newWitness(violations), clients: map[history.Process]*client{}, unhealed: map[int]*fault{},
		mostFaults: share.faults, detail: newDetail(share.spans, violations), bins: newBins(share.bins),
	}
	err := t.read(path)
	for _, c := range t.clients {
		t.leave(c)
	}
	for _, f := range t.unhealed {
		f.To = micros(t.now)
	}
	if t.now > 0 && len(t.lanes) > 0 {
		t.timeline = newTimeline(t, violations, err != nil)
	}
	return t
}

func (t *trace) read(path string) error {
	// A pipe has been drained, and opening it again would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fs.ErrInvalid
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	return history.Scan(path, file, func(e history.Event) error {
		t.add(e)
		return nil
	})
}

func (t *trace) add(e history.Event) {
	t.now = max(t.now, e.Time)
	switch {
	case e.Header != nil:
		t.header = e.Header
	case e.Process == history.Nemesis:
		t.faultEvent(e)
	case e.Process >= 0:
		t.clientEvent(t.client(e.Process), e)
	}
}

func (t *trace) client(p history.Process) *client {
	c := t.clients[p]
	if c == nil {
		c = &client{name: t.header.Name(p), lane: -1}
		if t.clients[p] = c; len(t.lanes) < mostLanes || t.witness.involved[c.name] {
			c.lane, t.lanes = len(t.lanes), append(t.lanes, p)
		}
	}
	return c
}

func (t *trace) clientEvent(c *client, e history.Event) {
	switch {
	case e.F == history.Wire:
		t.witness.sawMessage(c.name, e.Time, e.Server)
	case e.F == history.Check:
		if e.Value == history.False {
			t.letGo(c, e, true)
		}
	case e.Type == history.Invoke:
		c.calling, c.call = true, span{from: t.now, lane: c.lane, lock: t.lock(e.Key), kind: waiting}
		if e.F == history.Release {
			c.call.kind = releasing
			t.letGo(c, e, false)
		} else if !e.Again {
			c.waitingSince = t.now
		}
	case c.calling && !slices.Contains(instants, e.F):
		if e.Type == history.Info {
			c.call.kind = failed
		}
		c.calling = false
		t.close(c, c.call)
		if e.Type == history.OK && e.F != history.Release {
			t.bins.succeed(t.now, t.now-c.waitingSince)
		}
		if e.Type == history.OK && e.F == history.Acquire {
			t.take(c, e)
		}
	}
}

// instants are the events of a client that are not the outcome of a call.
var instants = []string{history.Read, history.Write, history.Queued, history.Leftover, history.Lookup, history.Update, history.Note, history.Change}

func (c *client) holdOf(e history.Event) (index int, k kind) {
	if k = holding; e.Mode == recipes.Read {
		k = reading
	}
	return slices.IndexFunc(c.holds, func(h hold) bool { return h.key == e.Key && h.kind == k }), k
}

func (t *trace) take(c *client, e history.Event) {
	if i, k := c.holdOf(e); i >= 0 {
		c.holds[i].depth++
	} else {
		c.holds = append(c.holds, hold{span{from: t.now, lane: c.lane, lock: t.lock(e.Key), kind: k}, e.Key, 1})
	}
}

// letGo ends a hold at its outermost release, or at once if the client knows that it is lost.
func (t *trace) letGo(c *client, e history.Event, lost bool) {
	i, _ := c.holdOf(e)
	if i < 0 {
		return
	}
	if c.holds[i].depth--; lost || c.holds[i].depth == 0 {
		t.close(c, c.holds[i].span)
		c.holds = slices.Delete(c.holds, i, i+1)
	}
}

// leave ends all that a client has open.
func (t *trace) leave(c *client) {
	if c.calling {
		t.close(c, c.call)
	}
	for _, h := range c.holds {
		t.close(c, h.span)
	}
	c.calling, c.holds = false, nil
}

func (t *trace) close(c *client, s span) {
	if s.to = t.now; s.kind.holds() {
		t.witness.sawHold(c.name, s.from, s.to)
	}
	if s.lane >= 0 {
		t.bins.cover(s)
		t.detail.add(s)
	}
}

func (t *trace) lock(key string) int {
	i := slices.Index(t.locks, key)
	if i < 0 && len(t.locks) < mostLocks {
		i, t.locks = len(t.locks), append(t.locks, key)
	}
	return i
}

func (t *trace) faultEvent(e history.Event) {
	if f := t.unhealed[e.Fault]; f != nil && e.F == history.Heal {
		f.To = micros(t.now)
		delete(t.unhealed, e.Fault)
	}
	if e.Type != history.OK {
		return
	}
	f := &fault{Name: clip(e.F), Text: clip(e.Text), From: micros(t.now), To: micros(t.now), Lane: -1}
	if e.Victim != nil {
		c := t.client(*e.Victim)
		if f.Lane = c.lane; e.F == history.Crash {
			t.leave(c)
		}
	}
	if _, told := slices.BinarySearch(t.witness.times, e.Time); !told && len(t.faults) >= t.mostFaults {
		t.moreFaults++
		return
	}
	t.faults, t.unhealed[e.Fault] = append(t.faults, f), f
	t.detail.faults = append(t.detail.faults, t.now)
}
