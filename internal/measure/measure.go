// Package measure works out from a history what a lock costs under generated load.
package measure

import (
	"encoding/json"
	"math"
	"time"

	"github.com/lockpick/lockpick/history"
)

// Measures are a run's speed and costs, up to the end of its load. A handoff is any grant.
type Measures struct {
	HandoffsPerSecond  float64 `json:"handoffs_per_second"`
	AcquireP50         float64 `json:"acquire_p50_ms"`
	AcquireP99         float64 `json:"acquire_p99_ms"`
	MessagesPerHandoff float64 `json:"messages_per_handoff"` // requests, replies and events, without keep-alives
	WakeupsPerHandoff  float64 `json:"wakeups_per_handoff"`  // watch events
	// Fairness is Jain's index of the clients' grants: 1 if all got as many, 1/n if one got all.
	Fairness float64 `json:"fairness"`
	// LongestGap is the longest time in which no one was granted anything.
	LongestGap float64 `json:"longest_gap_ms"`
}

// Meter takes a history's events in order. Its memory does not grow with their number.
type Meter struct {
	invoked   map[history.Process]time.Duration
	grants    map[history.Process]int
	latencies Histogram
	last, gap time.Duration
	measures  *Measures
}

// New returns a meter that has seen nothing.
func New() *Meter {
	return &Meter{invoked: map[history.Process]time.Duration{}, grants: map[history.Process]int{}}
}

// Add takes the next event.
func (m *Meter) Add(e history.Event) {
	switch {
	case m.measures != nil:
	case e.F == history.Traffic && m.latencies.Total > 0:
		m.finish(e)
	case e.F == history.Acquire && e.Type == history.Invoke && !e.Again:
		m.invoked[e.Process] = e.Time
	case e.F == history.Acquire && e.Type == history.OK:
		m.latencies.Add(e.Time - m.invoked[e.Process])
		m.grants[e.Process]++
		m.gap, m.last = max(m.gap, e.Time-m.last), e.Time
	}
}

// Measures is nil unless the history has generated load that ended and got something done.
func (m *Meter) Measures() *Measures { return m.measures }

func (m *Meter) finish(end history.Event) {
	var traffic history.TrafficCount
	_ = json.Unmarshal([]byte(end.Value), &traffic) // Without counts, the rest still holds.
	total, squares := float64(m.latencies.Total), 0.0
	for _, n := range m.grants {
		squares += float64(n) * float64(n)
	}
	m.measures = &Measures{
		HandoffsPerSecond:  round(total / end.Time.Seconds()),
		AcquireP50:         milliseconds(m.latencies.Quantile(0.50)),
		AcquireP99:         milliseconds(m.latencies.Quantile(0.99)),
		MessagesPerHandoff: round(float64(traffic.Messages) / total),
		WakeupsPerHandoff:  round(float64(traffic.Wakeups) / total),
		Fairness:           round(total * total / (float64(len(m.invoked)) * squares)),
		LongestGap:         milliseconds(max(m.gap, end.Time-m.last)),
	}
}

func milliseconds(d time.Duration) float64 { return round(1000 * d.Seconds()) }

func round(x float64) float64 { return math.Round(x*100) / 100 }
