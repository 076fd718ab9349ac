package runner

import (
	"cmp"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/measure"
	"github.com/lockpick/lockpick/workloads"
)

// flushEvery is how much of a history can be lost if the harness is killed.
const flushEvery = 50 * time.Millisecond

// recorder puts events in one order, then saves and checks them away from the clients' goroutines.
type recorder struct {
	mu     sync.Mutex
	open   bool
	began  time.Time
	events []history.Event // not yet saved; all of them, if they are not saved
	trace  []Sighting

	stop    chan struct{}
	stopped chan error
	checker *checker.Checker
	meter   *measure.Meter
}

// record drops the events before begin and after finish.
func (r *recorder) record(e history.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open {
		e.Time = time.Since(r.began)
		r.events = append(r.events, e)
		r.open = e.F != history.End
	}
}

// clock gives a time as the history has it. Zero would mean none, so one before the start is just after it.
func (r *recorder) clock(at time.Time) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return max(1, at.Sub(r.began))
}

func (r *recorder) sight(s workloads.Sighting) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open {
		r.trace = append(r.trace, Sighting{s, time.Since(r.began)})
	}
}

// begin opens the history. If there is a file and it cannot be written, the recorder calls abort.
func (r *recorder) begin(file *os.File, header *history.Header, abort func(error)) {
	r.checker, r.meter = checker.New(checker.Options{}), measure.New()
	r.mu.Lock()
	r.open, r.began = true, time.Now()
	r.events = append(r.events, history.Event{Process: history.Runner, Type: history.Info, F: history.Begin, Header: header})
	r.mu.Unlock()
	if file == nil {
		return
	}
	r.stop, r.stopped = make(chan struct{}), make(chan error, 1)
	go func() {
		err := r.drain(history.NewWriter(file))
		if err != nil {
			err = fmt.Errorf("record the history: %w", err)
			abort(err)
		}
		r.stopped <- err
	}()
}

func (r *recorder) drain(w *history.Writer) error {
	var batch []history.Event
	for last := false; !last; {
		select {
		case <-r.stop:
			last = true
		case <-time.After(flushEvery):
		}
		r.mu.Lock()
		batch, r.events = r.events, batch[:0]
		r.open = r.open && !last
		r.mu.Unlock()
		for _, e := range batch {
			r.meter.Add(e)
			if err := cmp.Or(w.Write(e), r.checker.Add(e)); err != nil {
				_ = w.Flush() // The evidence of what went wrong, if it can be saved.
				return err
			}
		}
		if err := w.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func (r *recorder) finish() (_ checker.Report, err error) {
	if r.stop != nil {
		close(r.stop)
		err = <-r.stopped
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open = false
	for i := 0; r.stop == nil && i < len(r.events) && err == nil; i++ {
		err = r.checker.Add(r.events[i])
	}
	return r.checker.Finish(), err
}
