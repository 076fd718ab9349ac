package measure

import (
	"testing"
	"time"

	"github.com/lockpick/lockpick/history"
)

func TestMeasures(t *testing.T) {
	m, now := New(), time.Duration(0)
	grant := func(p history.Process, wait time.Duration) {
		m.Add(history.Event{Time: now, Process: p, Type: history.Invoke, F: history.Acquire})
		now += wait
		m.Add(history.Event{Time: now, Process: p, Type: history.OK, F: history.Acquire})
	}
	m.Add(history.Event{Process: 1, Type: history.Invoke, F: history.Acquire}) // It is never granted.
	for range 9 {
		grant(0, time.Millisecond)
	}
	grant(0, 991*time.Millisecond)
	if m.Measures() != nil {
		t.Fatal("there are measures before the load has ended")
	}
	m.Add(history.Event{Time: now, F: history.Traffic, Value: `{"messages":110,"wakeups":10}`})
	grant(2, time.Hour)

	got := *m.Measures()
	if got.AcquireP99 < 981 || got.AcquireP99 > 1001 {
		t.Errorf("p99 is %v ms, want 991 within 1%%", got.AcquireP99)
	}
	want := Measures{10, 1, got.AcquireP99, 11, 1, 0.5, 991}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
