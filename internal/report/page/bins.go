package page

import (
	"math"
	"time"

	"github.com/lockpick/lockpick/internal/measure"
)

// bins sum a run up over equal stretches of time. The run's length is not known beforehand, so
// neighbours merge whenever it outgrows them.
type bins struct {
	width time.Duration
	all   []bin
}

type bin struct {
	latencies measure.Histogram // of the calls that succeeded
	lanes     []occupancy
}

type occupancy struct{ held, waited time.Duration }

func newBins(n int) *bins {
	return &bins{width: time.Millisecond, all: make([]bin, min(max(n, 32), 512))}
}

func (b *bins) index(at time.Duration) int {
	for at/b.width >= time.Duration(len(b.all)) {
		merged := make([]bin, len(b.all))
		for i, old := range b.all {
			into := &merged[i/2]
			into.latencies.Merge(old.latencies)
			for lane, o := range old.lanes {
				into.lane(lane).held += o.held
				into.lane(lane).waited += o.waited
			}
		}
		b.all, b.width = merged, 2*b.width
	}
	return int(at / b.width)
}

func (b *bins) succeed(at, took time.Duration) {
	i := b.index(at)
	b.all[i].latencies.Add(max(took, 2*time.Microsecond))
}

func (b *bins) cover(s span) {
	for i := b.index(s.to); i >= int(s.from/b.width); i-- {
		start := time.Duration(i) * b.width
		if o, part := b.all[i].lane(s.lane), min(s.to-start, b.width)-max(s.from-start, 0); s.kind.holds() {
			o.held += part
		} else {
			o.waited += part
		}
	}
}

func (b *bin) lane(i int) *occupancy {
	for len(b.lanes) <= i {
		b.lanes = append(b.lanes, occupancy{})
	}
	return &b.lanes[i]
}

// ninths is a share of a bin as a digit, which is 0 only for nothing at all.
func (b *bins) ninths(part time.Duration) byte {
	return '0' + byte(min(9, math.Ceil(9*float64(part)/float64(b.width))))
}
