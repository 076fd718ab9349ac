package runner

import (
	"cmp"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/measure"
)

// flushEvery is how much of a history can be lost if the harness is killed.
const flushEvery = 50 * time.Millisecond

// recorder puts events in one order, then saves and checks them away from the clients' goroutines.
type recorder struct {
	mu     sync.Mutex
	open   bool
	began  time.Time
	events []history.Event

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

// begin opens the history. If it cannot be saved, the recorder calls abort.
func (r *recorder) begin(w io.Writer, header *history.Header, abort func(error)) {
	r.stop, r.stopped, r.checker = make(chan struct{}), make(chan error, 1), checker.New(checker.Options{})
	r.meter = measure.New()
	r.mu.Lock()
	r.open, r.began = true, time.Now()
	r.events = append(r.events, history.Event{Process: history.Runner, Type: history.Info, F: history.Begin, Header: header})
	r.mu.Unlock()
	go func() {
		err := r.drain(history.NewWriter(w))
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

func (r *recorder) finish() (checker.Report, error) {
	close(r.stop)
	err := <-r.stopped
	return r.checker.Finish(), err
}
