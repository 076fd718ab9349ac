package nemesis

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Cohort lets many trials share one fault on servers, which each has as its only one. They wait for
// each other at the step that sets it, and are then parked at their messages until it strikes.
type Cohort struct {
	longest time.Duration // of the members' distances

	mu       sync.Mutex
	unopened int // members that have neither connected their clients nor ended
	opened   chan struct{}
	unstaged int // members that have neither reached that step nor ended
	awaited  int // members that have neither parked nor ended
	staged   chan struct{}
	due      time.Time // when all should reach their messages
	full     chan struct{}
	parked   []*strike
	closed   bool // it is too late to park

	struck  chan struct{}
	heal    heal
	err     error
	healing sync.WaitGroup // the parked members that are not ready for the heal
}

// errOutOfStep says that a member reached its message too soon or too late for its cohort's fault.
var errOutOfStep = errors.New("it was out of step with its cohort")

// Seat is one trial's place in a cohort.
type Seat struct {
	cohort            *Cohort
	distance          time.Duration // from its step to its message
	open, stage, come sync.Once
	waited            atomic.Int64
	parked            atomic.Bool
	early             atomic.Int64
	dismiss           func()
}

// NewCohort returns a seat for each trial, given how long each takes from its step to its message.
func NewCohort(distances []time.Duration) []*Seat {
	c := &Cohort{
		longest: slices.Max(distances), unopened: len(distances), unstaged: len(distances), awaited: len(distances),
		opened: make(chan struct{}), staged: make(chan struct{}), full: make(chan struct{}), struck: make(chan struct{}),
	}
	seats := make([]*Seat, len(distances))
	for i, distance := range distances {
		seats[i] = &Seat{cohort: c, distance: distance, dismiss: func() {}}
	}
	return seats
}

func (c *Cohort) countDown(once *sync.Once, left *int, done chan struct{}) {
	once.Do(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if *left--; *left == 0 {
			close(done)
		}
	})
}

// Leave tells the cohort not to wait for a trial that has ended.
func (s *Seat) Leave() {
	c := s.cohort
	c.countDown(&s.open, &c.unopened, c.opened)
	c.countDown(&s.stage, &c.unstaged, c.staged)
	c.countDown(&s.come, &c.awaited, c.full)
}

// Gather waits until all have connected, so that members whose scripts begin alike need not wait in
// the middle of them. Either all members call it or none.
func (s *Seat) Gather(ctx context.Context) {
	c := s.cohort
	c.countDown(&s.open, &c.unopened, c.opened)
	select {
	case <-c.opened:
	case <-ctx.Done():
	}
}

// Waited is how long the trial stood at its fault's step for the others, which its scenario does not say.
func (s *Seat) Waited() time.Duration { return time.Duration(s.waited.Load()) }

// Attend returns a context that ends if the trial turns out to be out of step, and so of no use.
func (s *Seat) Attend(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := context.WithCancel(ctx)
	s.dismiss = stop
	go func() {
		select {
		case <-s.cohort.struck:
			if !s.Parked() {
				stop()
			}
		case <-ctx.Done():
		}
	}()
	return ctx, stop
}

// Early is how much too soon the trial reached its message, if it was sent away for that.
func (s *Seat) Early() time.Duration { return time.Duration(s.early.Load()) }

// Parked reports whether the trial came in time. If not, the fault hit it with no word in its history.
func (s *Seat) Parked() bool { return s.parked.Load() }

// setOff waits for the others, and then for as long as brings all to their messages together.
func (s *Seat) setOff(ctx context.Context) {
	defer func(began time.Time) { s.waited.Store(int64(time.Since(began))) }(time.Now())
	c := s.cohort
	c.countDown(&s.stage, &c.unstaged, c.staged)
	select {
	case <-c.staged:
		c.mu.Lock()
		if c.due.IsZero() {
			c.due = time.Now().Add(c.longest)
		}
		start := time.Until(c.due) - s.distance
		c.mu.Unlock()
		time.Sleep(start)
	case <-ctx.Done():
	}
}

// park returns once the fault has struck. The first to park strikes for all, when the others have
// come or its message can wait no longer. The heal happens once all have asked for it.
func (s *Seat) park(n *Nemesis, own *strike) (heal, error) {
	c := s.cohort
	c.mu.Lock()
	// One that came far too soon would set the fault off before the others had a chance.
	if early := time.Until(c.due); c.closed || early > n.group.Lease/25 && c.awaited > 1 {
		c.mu.Unlock()
		s.early.Store(int64(max(0, early)))
		s.dismiss()
		return nil, errOutOfStep
	}
	c.parked = append(c.parked, own)
	c.healing.Add(1)
	s.parked.Store(true)
	first := len(c.parked) == 1
	c.mu.Unlock()
	c.countDown(&s.come, &c.awaited, c.full)
	if first {
		c.strike(n, own)
	}
	if <-c.struck; c.heal == nil {
		return nil, c.err
	}
	return func() error {
		c.healing.Done()
		return c.heal()
	}, c.err
}

func (c *Cohort) strike(n *Nemesis, first *strike) {
	defer close(c.struck)
	select {
	case <-c.full:
	case <-time.After(n.group.Lease / 5):
	}
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	all := first.target
	all.fire = func(format string, args ...any) {
		for _, s := range c.parked {
			s.servers = all.servers
			s.fire(format, args...)
		}
	}
	var undo heal
	if undo, c.err = n.hit(first.fault, &all, first.pick); undo != nil {
		c.heal = sync.OnceValue(func() error {
			c.healing.Wait()
			return errors.Join(undo(), n.group.Cluster.Ready(n.ctx))
		})
	}
}
