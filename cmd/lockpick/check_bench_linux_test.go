package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockpick/lockpick/internal/bench"
)

// shape is a sound history that repeats a round of events, which have "P" for a process and "K" for a key.
type shape struct {
	name, first, last string
	round             []string
	process, key      func(round int) int
	code              int
}

var shapes = func() []shape {
	event := func(kind, f, rest string) string {
		return fmt.Sprintf(`{"time":T,"process":P,"type":%q,"f":%q,"key":"K"%s}`, kind, f, rest)
	}
	edn := func(kind, f string) string {
		return fmt.Sprintf("{:time T, :process P, :type :%s, :f :%s, :key K, :value nil}", kind, f)
	}
	runner := func(f, rest string) string {
		return fmt.Sprintf(`{"process":"runner","type":"info","f":%q%s}`, f, rest)
	}
	locks := []string{event("invoke", "acquire", ""), event("ok", "acquire", `,"token":T`), event("invoke", "release", ""), event("ok", "release", "")}
	checked := append(locks[:2:2], event("invoke", "check", ""), event("ok", "check", `,"value":true`), locks[2], locks[3])
	few, fresh := func(round int) int { return round % 50 }, func(round int) int { return round }
	one := func(int) int { return 0 }
	return []shape{
		{"recorded", runner("begin", `,"header":{"kind":"mutex","promises":["fair","fenced"],"lease":1000000000}`), runner("end", ""), checked, few, one, 0},
		{"calls-alone", "", "", locks, few, one, 0},
		{"new-processes-and-keys", "", "", locks, fresh, fresh, 0},
		{"edn", "[", "]", []string{edn("invoke", "acquire"), edn("ok", "acquire"), edn("invoke", "release"), edn("ok", "release")}, few, one, 0},
		{"unknown-adds", runner("begin", `,"header":{"kind":"counter"}`), runner("end", ""), []string{event("invoke", "add", ""), event("info", "add", "")}, few, one, 2},
	}
}()

func (h shape) write(s *session, events int) string {
	file, err := os.Create(filepath.Join(s.dir, "history"))
	s.must(err)
	out := bufio.NewWriter(file)
	_, _ = fmt.Fprintln(out, h.first) // Flush has the error.
	round := strings.NewReplacer("T", "%[1]d", "P", "%[2]d", "K", "%[3]d").Replace(strings.Join(h.round, "\n") + "\n")
	for i := range events / len(h.round) {
		_, _ = fmt.Fprintf(out, round, 1000*i, h.process(i), h.key(i))
	}
	_, _ = fmt.Fprintln(out, h.last)
	s.must(out.Flush())
	s.must(file.Close())
	return file.Name()
}

// BenchmarkCheck has the command read a million events from a file, and then ten million.
func BenchmarkCheck(b *testing.B) {
	for _, h := range shapes {
		b.Run(h.name, func(b *testing.B) {
			s := newSession(b)
			check := func(events int) (seconds, megabytes float64) {
				file := h.write(s, events)
				seconds = bench.Seconds(func() { megabytes = s.peakMemory(h.code, "check", file) })
				return seconds, megabytes
			}
			few, small := check(1_000_000)
			many, large := check(10_000_000)
			for unit, value := range map[string]float64{"s": many, "MB": large, "time-ratio": many / few, "memory-ratio": large / small, "ns/op": 0} {
				b.ReportMetric(value, unit)
			}
		})
	}
}
