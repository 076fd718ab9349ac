package page

import (
	"math"
	"slices"
	"time"

	"github.com/lockpick/lockpick/checker"
)

// kind is what a client does during a span. The script has the same list.
type kind int

const (
	waiting kind = iota
	holding
	reading
	releasing
	failed
)

func (k kind) holds() bool { return k == holding || k == reading }

type span struct {
	from, to   time.Duration
	lane, lock int
	kind       kind
}

// A violation gets a wider window than a fault, and still has one when faults have none.
const (
	faultWeight  = 16
	faultPenalty = time.Millisecond
)

// detail keeps the spans nearest to violations and faults. Its reach shrinks as more come, and
// every span within reach is kept, so a window of detail has no holes.
type detail struct {
	spans              []span
	most               int
	reach              time.Duration
	violations, faults []time.Duration // in order
}

const endless = time.Duration(math.MaxInt64 / (2 * faultWeight))

func newDetail(most int, violations []checker.Violation) *detail {
	d := &detail{most: max(0, most), reach: endless, faults: []time.Duration{0}} // A run with neither shows its start.
	for _, v := range violations {
		d.violations = append(d.violations, v.Time)
	}
	slices.Sort(d.violations)
	return d
}

func (d *detail) add(s span) {
	if d.spans = append(d.spans, s); len(d.spans) > 4*d.most+64 {
		// A fault may be just ahead, so the present counts as one.
		d.prune(append(slices.Clip(d.faults), s.to))
	}
}

func (d *detail) prune(faults []time.Duration) {
	distance := func(s span) time.Duration {
		return min(s.distance(d.violations), faultWeight*s.distance(faults)+faultPenalty)
	}
	var near []time.Duration
	all := make([]time.Duration, len(d.spans))
	for i, s := range d.spans {
		if all[i] = distance(s); all[i] < d.reach {
			near = append(near, all[i])
		}
	}
	if len(near) > d.most {
		slices.Sort(near)
		d.reach = near[d.most]
	}
	kept := d.spans[:0]
	for i, s := range d.spans {
		if all[i] < d.reach {
			kept = append(kept, s)
		}
	}
	d.spans = kept
}

// distance is to the nearest of some times, which are in order.
func (s span) distance(times []time.Duration) time.Duration {
	nearest := endless
	i, _ := slices.BinarySearch(times, s.from)
	if i < len(times) {
		nearest = min(nearest, max(0, times[i]-s.to))
	}
	if i > 0 {
		nearest = min(nearest, s.from-times[i-1])
	}
	return nearest
}

// finish returns the windows in which every span was kept: in order, and apart.
func (d *detail) finish(end time.Duration) (windows [][2]int64) {
	if len(d.spans) > d.most || d.reach < endless {
		d.prune(d.faults)
	}
	var all [][2]int64
	around := func(times []time.Duration, reach time.Duration) {
		for _, at := range times {
			if reach > 0 {
				all = append(all, [2]int64{micros(max(0, at-reach)), micros(min(end, at+reach))})
			}
		}
	}
	around(d.violations, d.reach)
	around(d.faults, (d.reach-faultPenalty)/faultWeight)
	slices.SortFunc(all, func(a, b [2]int64) int { return slices.Compare(a[:], b[:]) })
	for _, w := range all {
		if last := len(windows) - 1; last >= 0 && w[0] <= windows[last][1] {
			windows[last][1] = max(windows[last][1], w[1])
		} else {
			windows = append(windows, w)
		}
	}
	return windows
}
