package checker

import (
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/lockpick/lockpick/history"
)

func mutexLoad(operations int) simulation {
	return simulation{operations: operations, clients: 10, keys: 1, permits: 1, checks: true, header: true}
}

func readWriteLoad(operations int) simulation {
	s := mutexLoad(operations)
	s.clients, s.reads = 50, 0.8
	return s
}

func (s simulation) String() string {
	return fmt.Sprintf("clients=%d,reads=%v,operations=%d", s.clients, s.reads, s.operations)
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

// BenchmarkChecker judges all the guarantees, on events that are in memory.
func BenchmarkChecker(b *testing.B) {
	for _, s := range []simulation{mutexLoad(50_000), mutexLoad(200_000), readWriteLoad(2000), readWriteLoad(200_000)} {
		b.Run(s.String(), func(b *testing.B) {
			events := slices.Collect(s.events())
			b.ReportAllocs()
			for b.Loop() {
				if r := feed(b, New(Options{}), events); r.Verdict != Pass {
					b.Fatal(describe(r))
				}
			}
		})
	}
}

// BenchmarkPlainPorcupine judges exclusion alone, on the same holds, unpinned and uncut. Its memory
// is quadratic, so it is not given the larger histories.
func BenchmarkPlainPorcupine(b *testing.B) {
	for _, s := range []simulation{mutexLoad(50_000), readWriteLoad(2000)} {
		b.Run(s.String(), func(b *testing.B) {
			operations := plainHolds(slices.Collect(s.events()), history.Check)
			b.ReportAllocs()
			for b.Loop() {
				switch porcupine.CheckOperationsTimeout(plainLock(1), operations, 5*time.Second) {
				case porcupine.Illegal:
					b.Fatal("a sound lock is called broken")
				case porcupine.Unknown:
					b.ReportMetric(1, "gave-up")
				}
			}
		})
	}
}

// BenchmarkFile streams from disk, and reports the most memory that was in use on the way.
func BenchmarkFile(b *testing.B) {
	for _, s := range []simulation{readWriteLoad(100_000), readWriteLoad(1_000_000)} {
		b.Run(s.String(), func(b *testing.B) {
			file := must(os.Create(filepath.Join(b.TempDir(), "history.jsonl")))
			defer func() { _ = file.Close() }()
			save(b, file, s.events())
			runtime.GC()
			var events, peak uint64
			for b.Loop() {
				must(file.Seek(0, io.SeekStart))
				c := New(Options{})
				events = 0
				err := history.Scan(file.Name(), file, func(e history.Event) error {
					if events++; events%20_000 == 0 {
						var memory runtime.MemStats
						runtime.ReadMemStats(&memory)
						peak = max(peak, memory.HeapInuse)
					}
					return c.Add(e)
				})
				if r := c.Finish(); err != nil || r.Verdict != Pass {
					b.Fatal(err, describe(r))
				}
			}
			b.ReportMetric(float64(events), "events")
			b.ReportMetric(float64(peak)/1e6, "heap-MB")
		})
	}
}
