package page

import (
	"maps"
	"math"
	"slices"
	"time"
)

// steps is how many latency buckets there are to a factor of e, which makes each 10% wide.
const steps = 10

// bins sum a run up over equal stretches of time. The run's length is not known beforehand, so
// neighbours merge whenever it outgrows them.
type bins struct {
	width time.Duration
	all   []bin
}

type bin struct {
	successes int
	latencies map[int]int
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
			for bucket, n := range old.latencies {
				into.count(bucket, n)
			}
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
	b.all[i].count(int(math.Round(steps*math.Log(float64(max(took, time.Microsecond))))), 1)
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

func (b *bin) count(bucket, n int) {
	if b.latencies == nil {
		b.latencies = map[int]int{}
	}
	b.latencies[bucket] += n
	b.successes += n
}

func (b *bin) lane(i int) *occupancy {
	for len(b.lanes) <= i {
		b.lanes = append(b.lanes, occupancy{})
	}
	return &b.lanes[i]
}

// quantile is in microseconds, and 0 if nothing succeeded.
func (b *bin) quantile(q float64) int64 {
	below := 0
	for _, bucket := range slices.Sorted(maps.Keys(b.latencies)) {
		if below += b.latencies[bucket]; float64(below) >= q*float64(b.successes) {
			return int64(math.Ceil(math.Exp(float64(bucket)/steps) / 1000))
		}
	}
	return 0
}

// ninths is a share of a bin as a digit, which is 0 only for nothing at all.
func (b *bins) ninths(part time.Duration) byte {
	return '0' + byte(min(9, math.Ceil(9*float64(part)/float64(b.width))))
}
