package measure

import (
	"maps"
	"math"
	"slices"
	"time"
)

// steps is how many buckets there are to a factor of e, which makes each 1% wide.
const steps = 100

// Histogram counts durations in memory that does not grow with their number. The zero value is empty.
type Histogram struct {
	Total   int
	buckets map[int]int
}

// Add counts one duration.
func (h *Histogram) Add(d time.Duration) {
	h.count(int(math.Round(steps*math.Log(float64(max(1, d))))), 1)
}

// Merge counts all that another has.
func (h *Histogram) Merge(o Histogram) {
	for bucket, n := range o.buckets {
		h.count(bucket, n)
	}
}

func (h *Histogram) count(bucket, n int) {
	if h.buckets == nil {
		h.buckets = map[int]int{}
	}
	h.buckets[bucket] += n
	h.Total += n
}

// Quantile is zero if nothing has been counted.
func (h *Histogram) Quantile(q float64) time.Duration {
	below := 0
	for _, bucket := range slices.Sorted(maps.Keys(h.buckets)) {
		if below += h.buckets[bucket]; float64(below) >= q*float64(h.Total) {
			return time.Duration(math.Exp(float64(bucket) / steps))
		}
	}
	return 0
}
