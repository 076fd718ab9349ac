// Package bench is what the benchmarks share.
package bench

import (
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// SideBySide measures two things in turn, so that a machine's changes of pace affect both alike. It
// reports each one's median and the median of their ratios.
func SideBySide(b *testing.B, rounds int, unit, baseUnit string, measure, base func() float64) {
	var values, bases, ratios []float64
	for range rounds {
		value, base := measure(), base()
		values, bases, ratios = append(values, value), append(bases, base), append(ratios, value/base)
	}
	for unit, series := range map[string][]float64{unit: values, baseUnit: bases, "ratio": ratios} {
		b.ReportMetric(slices.Sorted(slices.Values(series))[rounds/2], unit)
	}
	b.ReportMetric(0, "ns/op")
}

// Seconds times f, which does not pay for the garbage of what came before.
func Seconds(f func()) float64 {
	debug.FreeOSMemory()
	began := time.Now()
	f()
	return time.Since(began).Seconds()
}

// Rate repeats each cycle on its own goroutine for about d, and returns how many ran in a second.
func Rate(b *testing.B, d time.Duration, cycles []func() error) float64 {
	var done atomic.Int64
	var working sync.WaitGroup
	began := time.Now()
	for _, cycle := range cycles {
		working.Go(func() {
			for time.Since(began) < d {
				if err := cycle(); err != nil {
					b.Error(err)
					return
				}
				done.Add(1)
			}
		})
	}
	working.Wait()
	return float64(done.Load()) / time.Since(began).Seconds()
}
