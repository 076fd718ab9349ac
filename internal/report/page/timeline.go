package page

import (
	"slices"
	"time"

	"github.com/lockpick/lockpick/checker"
)

// timeline is what the script draws of one history. Its times are in microseconds.
type timeline struct {
	Index       int  `json:"-"`
	Partial     bool `json:"-"` // the history could not be read to its end
	MoreClients int  `json:"-"`
	MoreFaults  int  `json:"-"`
	Summed      bool `json:"-"` // some stretches have no spans, or too many to draw

	End        int64      `json:"end"`
	Lanes      []laneData `json:"lanes"`
	Order      []int      `json:"order"` // of the lanes, from the top
	Locks      []string   `json:"locks,omitempty"`
	Faults     []*fault   `json:"faults,omitempty"`
	Violations []mark     `json:"violations,omitempty"`
	Spans      [][5]int64 `json:"spans,omitempty"`   // start, length, lane, kind, lock
	Windows    [][2]int64 `json:"windows,omitempty"` // where Spans is complete
	BinWidth   int64      `json:"binWidth"`
	Bins       [][3]int64 `json:"bins,omitempty"` // successes, and their median and 99th percentile
}

// laneData has a digit for each bin, if the timeline is summed.
type laneData struct {
	Name   string `json:"name"`
	Held   string `json:"held,omitempty"`
	Waited string `json:"waited,omitempty"`
}

type fault struct {
	Name string `json:"name"`
	Text string `json:"text"`
	From int64  `json:"from"`
	To   int64  `json:"to"`
	Lane int    `json:"lane"` // -1 for servers
}

type mark struct {
	Guarantee string `json:"guarantee"`
	At        int64  `json:"at"`
	Since     int64  `json:"since"` // when its story starts
}

// mostDrawn is how many spans can be told apart at once. The script has the same number.
const mostDrawn = 4000

// fewestCharted is the number of successes below which rates and percentiles say nothing.
const fewestCharted = 50

func newTimeline(t *trace, violations []checker.Violation, partial bool) *timeline {
	last := t.bins.index(t.now)
	used := t.bins.all[:last+1]
	l := &timeline{
		Partial: partial, MoreClients: len(t.clients) - len(t.lanes), MoreFaults: t.moreFaults,
		End: max(1, micros(t.now)), Faults: t.faults, Windows: t.detail.finish(t.now), BinWidth: micros(t.bins.width),
	}
	l.Summed = t.detail.reach < endless || len(t.detail.spans) > mostDrawn
	for _, key := range t.locks {
		l.Locks = append(l.Locks, clip(key))
	}
	for _, v := range violations {
		m := mark{Guarantee: clip(v.Guarantee), At: micros(v.Time)}
		if len(v.Story) > 0 {
			m.Since = micros(v.Story[0].Time)
		}
		l.Violations = append(l.Violations, m)
	}
	for _, s := range t.detail.spans {
		l.Spans = append(l.Spans, [5]int64{micros(s.from), micros(s.to - s.from), int64(s.lane), int64(s.kind), int64(s.lock)})
	}
	for i, p := range t.lanes {
		var held, waited []byte
		for j := 0; l.Summed && j < len(used); j++ {
			o := used[j].lane(i)
			held, waited = append(held, t.bins.ninths(o.held)), append(waited, t.bins.ninths(o.waited))
		}
		l.Lanes, l.Order = append(l.Lanes, laneData{clip(t.clients[p].name), string(held), string(waited)}), append(l.Order, i)
	}
	slices.SortFunc(l.Order, func(a, b int) int { return int(t.lanes[a] - t.lanes[b]) })
	successes := 0
	for _, b := range used {
		h := b.latencies
		successes += h.Total
		l.Bins = append(l.Bins, [3]int64{int64(h.Total), micros(h.Quantile(0.5)), micros(h.Quantile(0.99))})
	}
	if successes < fewestCharted && (t.header == nil || !t.header.Generated) {
		l.Bins = nil
	}
	return l
}

func micros(d time.Duration) int64 { return d.Microseconds() }
