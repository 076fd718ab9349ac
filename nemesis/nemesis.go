package nemesis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/scenarios"
	"github.com/lockpick/lockpick/workloads"
)

// Nemesis makes the trouble of one trial.
type Nemesis struct {
	ctx   context.Context // the trial's: faults outlive the steps that set them
	group *workloads.Group
	seat  *Seat // nil unless its fault on servers is shared

	mu          sync.Mutex
	strikes     []*strike
	lastServers []int
	lastHit     map[int]int // by server, the number of the last fault on it
	onServers   int         // faults on servers that have fired and are not undone
	err         error
}

// strike is one use of a fault, from when it is set until it has healed or is given up.
type strike struct {
	target
	fault  Fault
	number int
	pick   int // chooses among the clients or servers that fit a role
	random bool
	disarm func()
	over   chan struct{}

	mu           sync.Mutex // held while it starts and while it heals
	fired, ended bool
	heal         heal
	miss         error // why it did not fire when its time came
}

// New returns the nemesis of a group.
func New(ctx context.Context, group *workloads.Group, seat *Seat) *Nemesis {
	return &Nemesis{ctx: ctx, group: group, seat: seat, lastHit: map[int]int{}}
}

// Do carries out a step that is a fault or a heal.
func (n *Nemesis) Do(step scenarios.Step) error {
	if step.Do != scenarios.Heal {
		n.set(step, int(uint64(n.group.Seed)%1000), false)
		return n.failure()
	}
	for _, s := range n.all() {
		if step.Healing == scenarios.All || step.Healing == s.Do {
			n.end(s, false)
		}
	}
	return n.failure()
}

// Finish lets timed faults run their course, and heals the others.
func (n *Nemesis) Finish() error {
	for _, s := range n.all() {
		if s.For != (scenarios.Span{}) && s.hasFired() {
			select {
			case <-s.over:
			case <-n.ctx.Done():
			}
		}
	}
	n.Stop()
	return cmp.Or(context.Cause(n.ctx), n.failure())
}

// Stop heals everything now, so that the cluster is fit for the next trial.
func (n *Nemesis) Stop() {
	for _, s := range n.all() {
		n.end(s, true)
	}
}

func (s *strike) hasFired() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.fired
}

// set fires a fault, or arms it if it waits for a message.
func (n *Nemesis) set(step scenarios.Step, pick int, random bool) {
	s := &strike{pick: pick, random: random, disarm: func() {}, over: make(chan struct{})}
	s.fault = Named(step.Do)
	s.target = target{Step: step, cluster: n.group.Cluster, fire: func(format string, args ...any) {
		n.fired(s, fmt.Sprintf(format, args...))
	}}
	if n.seat != nil && step.Server != "" {
		n.seat.setOff(n.ctx)
	}
	if step.Client != "" {
		s.client = n.findClient(n.ctx, step.Client, pick)
	}
	s.mu.Lock()
	n.mu.Lock()
	n.strikes = append(n.strikes, s)
	s.number = len(n.strikes)
	n.mu.Unlock()
	n.record(s, history.Event{Type: history.Invoke, F: step.Do, Text: step.String()})
	if s.client != nil && step.At != nil {
		s.disarm = arm(n.ctx, s.client.Line, *step.At, func(m *network.Message, resume func()) {
			wake := s.client.AwaitFault(step.Server != "")
			n.start(s, m, func() {
				resume()
				wake()
			})
		})
	}
	s.mu.Unlock()
	if step.Client != "" && s.client == nil {
		n.end(s, true)
	} else if step.At == nil {
		n.start(s, nil, func() {})
	}
}

func (n *Nemesis) start(s *strike, m *network.Message, struck func()) {
	lasts := n.strike(s, m)
	if struck(); !lasts {
		n.end(s, true)
	} else if s.For != (scenarios.Span{}) {
		time.AfterFunc(s.For.Of(n.group.Lease), func() { n.end(s, true) })
	}
}

func (n *Nemesis) strike(s *strike, m *network.Message) (lasts bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return false
	}
	if s.message = m; n.seat != nil && s.Server != "" {
		s.heal, s.miss = n.seat.park(n, s)
	} else {
		s.heal, s.miss = n.hit(s.fault, &s.target, s.pick)
	}
	if !errors.Is(s.miss, store.ErrNoTarget) && !errors.Is(s.miss, errOutOfStep) {
		n.fail(s.miss)
	}
	if s.heal != nil {
		n.group.Lasts(s.number)
	}
	return s.heal != nil
}

// hit finds the target's servers, if it has any, and starts the fault.
func (n *Nemesis) hit(f Fault, t *target, pick int) (_ heal, err error) {
	if role := cmp.Or(t.Server, t.From); role != "" {
		if t.servers, err = n.findServers(n.ctx, role, pick); len(t.servers) == 0 {
			return nil, cmp.Or(err, store.ErrNoTarget)
		}
	}
	return f.start(n.ctx, t)
}

func (n *Nemesis) fired(s *strike, text string) {
	s.fired = true
	if s.message != nil && !s.fault.Shape.Message {
		text += map[bool]string{false: ", just before ", true: ", just after "}[s.At.After] + s.what()
	}
	e := history.Event{Type: history.OK, F: s.Do, Text: text}
	if s.Server == "" {
		e.Victim, e.Session = &s.client.Process, s.client.Line.Number()
	} else {
		n.mu.Lock()
		n.onServers++
		n.lastServers = s.servers
		for _, server := range s.servers {
			n.lastHit[server] = s.number
		}
		n.mu.Unlock()
	}
	n.record(s, e)
}

// end heals a fault that has fired. One that has not is given up if abandon is set.
func (n *Nemesis) end(s *strike, abandon bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended || !s.fired && !abandon {
		return
	}
	s.ended = true
	defer close(s.over)
	s.disarm()
	if !s.fired {
		e := history.Event{Type: history.Fail, F: s.Do, Text: s.String()}
		if errors.Is(s.miss, store.ErrNoTarget) {
			e.Error, e.Inapplicable = s.miss.Error(), errors.Is(s.miss, store.ErrNothingToHit)
		}
		n.record(s, e)
		return
	}
	e := history.Event{Type: history.Info, F: history.Heal}
	if s.heal != nil {
		n.fail(s.heal())
		e.Text = fmt.Sprintf("the %s of %s is over", s.Do, s.who())
	}
	if s.Server != "" && n.seat == nil { // A cohort's heal waits for the servers itself.
		n.recovered()
	}
	n.record(s, e)
}

// recovered waits until every server serves, unless another fault keeps them from it. Only then
// does the bound start to run.
func (n *Nemesis) recovered() {
	n.mu.Lock()
	n.onServers--
	n.mu.Unlock()
	n.fail(n.group.Cluster.ReadyUnless(n.ctx, func() bool {
		n.mu.Lock()
		defer n.mu.Unlock()
		return n.onServers > 0
	}))
}

func (n *Nemesis) record(s *strike, e history.Event) {
	e.Process, e.Fault, e.Random = history.Nemesis, s.number, s.random
	n.group.RecordFault(e)
}

func (n *Nemesis) all() []*strike {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.strikes)
}

func (n *Nemesis) fail(err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.err == nil {
		n.err = err
	}
}

func (n *Nemesis) failure() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.err
}
