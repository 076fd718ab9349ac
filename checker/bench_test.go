package checker

import (
	"io"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/bench"
)

// The loads are acquires and releases alone, which is all that a plain model takes.
func mutexLoad(operations int) simulation {
	return simulation{operations: operations, clients: 10, keys: 1, permits: 1, queued: true}
}

func readWriteLoad(operations int) simulation {
	s := mutexLoad(operations)
	s.clients, s.reads = 50, 0.8
	return s
}

// asRecorded adds the checks, and the header that has every guarantee judged.
func (s simulation) asRecorded() simulation {
	s.checks, s.header = true, true
	return s
}

func save(t failer, w io.Writer, events iter.Seq[history.Event]) {
	writer := history.NewWriter(w)
	for e := range events {
		if err := writer.Write(e); err != nil {
			t.Fatalf("%v", err)
		}
	}
	if err := writer.Flush(); err != nil {
		t.Fatalf("%v", err)
	}
}

// patience is how long plain porcupine gets.
const patience = time.Minute

// BenchmarkAgainstPorcupine judges histories in memory. Plain porcupine gets the same holds, unpinned
// and uncut, and judges exclusion alone. It needs many gigabytes.
func BenchmarkAgainstPorcupine(b *testing.B) {
	ours := func(s simulation) float64 {
		events := slices.Collect(s.events())
		return bench.Seconds(func() {
			if r := feed(b, New(Options{}), events); r.Verdict != Pass {
				b.Fatal(describe(r))
			}
		})
	}
	plain := func(s simulation) float64 {
		operations := plainHolds(slices.Collect(s.events()), history.Release)
		return bench.Seconds(func() {
			switch porcupine.CheckOperationsTimeout(plainLock(1), operations, patience) {
			case porcupine.Illegal:
				b.Fatal("a sound lock is called broken")
			case porcupine.Unknown:
				b.ReportMetric(1, "porcupine-gave-up")
			}
		})
	}
	// Porcupine's time depends much on whether its first guess, the order of asking, is the order of grants.
	racing := mutexLoad(200_000)
	racing.queued = false
	for name, s := range map[string]simulation{"racing-mutex": racing, "fair-mutex": mutexLoad(200_000)} {
		b.Run(name, func(b *testing.B) {
			bench.SideBySide(b, 1, "porcupine-s", "lockpick-s", func() float64 { return plain(s) }, func() float64 { return ours(s) })
			b.ReportMetric(ours(s.asRecorded()), "with-all-guarantees")
		})
	}
	b.Run("read-write", func(b *testing.B) {
		b.ReportMetric(ours(readWriteLoad(1_000_000)), "lockpick-s-for-a-million")
		b.ReportMetric(ours(readWriteLoad(1_000_000).asRecorded()), "with-all-guarantees")
		b.ReportMetric(plain(readWriteLoad(2000)), "porcupine-s-for-2000")
	})
}
