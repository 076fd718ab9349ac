package checker

import (
	"bytes"
	"flag"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/anishathalye/porcupine"
	"pgregory.net/rapid"

	"github.com/lockpick/lockpick/history"
)

// TestMain fixes the properties' seed, so that a red run is never luck. The flags override it.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func drawSimulation(t *rapid.T) simulation {
	s := simulation{
		seed:         rapid.Uint64().Draw(t, "seed"),
		operations:   rapid.IntRange(20, 300).Draw(t, "operations"),
		clients:      rapid.IntRange(2, 5).Draw(t, "clients"),
		keys:         rapid.IntRange(1, 2).Draw(t, "keys"),
		permits:      rapid.IntRange(1, 2).Draw(t, "permits"),
		queued:       rapid.Bool().Draw(t, "queued"),
		checks:       rapid.Bool().Draw(t, "checks"),
		disappointed: rapid.Bool().Draw(t, "disappointed"),
	}
	if s.permits == 1 {
		s.reads = rapid.SampledFrom([]float64{0, 0.5}).Draw(t, "reads")
	}
	return s
}

func drawChecker(t *rapid.T, options Options) *Checker {
	return newSized(options, rapid.SampledFrom([]int{1, 2, 7, batchSize}).Draw(t, "batch"), backlogLimit)
}

func TestAgreesWithPlainPorcupine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSimulation(t)
		if rapid.IntRange(0, 9).Draw(t, "long") == 9 { // across chunks, as well as batches
			s.operations += largestChunk
		}
		s.slips = rapid.SampledFrom([]float64{0.0002, 0.002, 0.02, 0.2}).Draw(t, "slips")
		events := slices.Collect(s.events())
		vouches := map[bool]string{true: history.Check, false: history.Release}[s.checks]
		sound := porcupine.CheckOperations(plainLock(s.permits), plainHolds(events, vouches))
		if r := feed(t, drawChecker(t, Options{Permits: s.permits}), events); sound != (r.Verdict != Fail) {
			t.Fatalf("porcupine says %v, and we say %s", sound, describe(r))
		}
	})
}

func TestPlantedOverlapFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSimulation(t)
		s.header, s.checks, s.permits = true, true, 1
		events := slices.Collect(s.events())
		if r := feed(t, drawChecker(t, Options{}), events); len(r.Violations)+len(r.Suspects) > 0 {
			t.Fatalf("a sound lock: %s", describe(r))
		}

		yeses := indexes(events, func(e history.Event) bool { return e.Value == history.True })
		if len(yeses) == 0 {
			t.Skip("no hold to intrude on")
		}
		at := rapid.SampledFrom(yeses).Draw(t, "yes")
		holder := events[at]
		for at--; events[at].Process != holder.Process; {
			at--
		}
		intrusion := parse("bare; z holds key=" + holder.Key + "; z unlocks key=" + holder.Key)
		for i := range intrusion {
			intrusion[i].Time = 0
		}
		if r := feed(t, drawChecker(t, Options{}), slices.Insert(events, at, intrusion...)); !strings.HasPrefix(summary(r)+" ", "exclusion ") {
			t.Fatalf("missed: %s", describe(r))
		}
	})
}

func TestForgettingChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSimulation(t)
		s.operations, s.slips = min(s.operations, 300), 0.01
		events, round := slices.Collect(s.events()), map[history.Process]int{}
		for i, e := range events { // Each acquire is by a new process, and keys come and go.
			if e.F == history.Acquire && e.Type == history.Invoke {
				round[e.Process] = i
			}
			events[i].Process += history.Process(s.clients * round[e.Process])
			events[i].Key += strconv.Itoa(round[e.Process] / 50 % 3)
		}
		forgetful := newSized(Options{}, 1, backlogLimit)
		if all, some := feed(t, New(Options{}), events), feed(t, forgetful, events); summary(all) != summary(some) || all.Counts != some.Counts {
			t.Fatalf("remembering all: %s\nforgetting: %s", describe(all), describe(some))
		}
		if kept := len(forgetful.reading().clients); kept > 6*s.clients {
			t.Fatalf("%d clients are remembered", kept)
		}
	})
}

func indexes(events []history.Event, match func(history.Event) bool) (found []int) {
	for i, e := range events {
		if match(e) {
			found = append(found, i)
		}
	}
	return found
}

func TestStrictAgreesWithPlainPorcupine(t *testing.T) {
	outcomes := []history.Type{history.OK, history.OK, history.OK, history.Fail, history.Info}
	rapid.Check(t, func(t *rapid.T) {
		// Each event is kept only if the history stays sound, so that the later ones are tested too.
		var events []history.Event
		pending := map[history.Process]string{}
		for range 30 {
			e := history.Event{Process: history.Process(rapid.IntRange(0, 3).Draw(t, "process"))}
			if e.F = pending[e.Process]; e.F == "" {
				e.Type, e.F = history.Invoke, rapid.SampledFrom([]string{history.Acquire, history.Release}).Draw(t, "f")
			} else {
				e.Type = rapid.SampledFrom(outcomes).Draw(t, "type")
			}
			longer := append(events, e)
			sound := plainStrict(longer)
			if r := feed(t, New(Options{Strict: true}), longer); sound != (r.Verdict != Fail) {
				t.Fatalf("porcupine says %v, and we say %s", sound, describe(r))
			}
			if sound {
				events, pending[e.Process] = longer, map[bool]string{true: e.F}[e.Type == history.Invoke]
			}
		}
	})
}

// drawMayhem returns a history that is well formed and follows no other rule.
func drawMayhem(t *rapid.T) []history.Event {
	pick := func(words ...string) string { return rapid.SampledFrom(words).Draw(t, "word") }
	script := pick("bare", "mutex fenced fair reentrant", "rw fenced downgrade", "semaphore permits=2", "election fair")
	pending, active := map[string]string{}, 0
	for range rapid.IntRange(1, 120).Draw(t, "steps") {
		who := pick("a", "b", "c")
		step := pick("call", "call", "call", "call", "check", "check", "fault", "heal", "other", "time")
		switch {
		case step == "call" && pending[who] == "acquire":
			step, pending[who] = who+" "+pick("granted token=1", "granted token=2 session=1", "refused", "errs"), ""
		case step == "call" && pending[who] == "release":
			step, pending[who] = who+" "+pick("released", "released", "release-refused", "release-errs"), ""
		case step == "call":
			pending[who] = pick("acquire", "release")
			step = who + " " + pending[who] + " " + pick("", "", "read", "again", "timeout=1s")
		case step == "check":
			step = who + " " + pick("yes", "yes", "yes read", "no", "ask")
		case step == "fault":
			step, active = pick("expire "+who, "pause "+who, "drop "+who, "kill servers", "crash c"), active+1
		case step == "heal" && active > 0:
			active--
		case step == "other":
			step = who + " " + pick("queued place=1", "queued place=2", "writes value=1", "leftover", "wire text=x")
		default:
			step = pick("+600ms", "+3s")
		}
		script += ";" + step
	}
	return parse(script)
}

func TestBatchesDoNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events := drawMayhem(t)
		whole, cut := feed(t, New(Options{}), events), feed(t, newSized(Options{}, 1, backlogLimit), events)
		if summary(whole) != summary(cut) || whole.Counts != cut.Counts {
			t.Fatalf("whole: %+v %s\ncut: %+v %s", whole.Counts, describe(whole), cut.Counts, describe(cut))
		}
	})
}

func TestSavedHistoryGivesTheSameReport(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events := drawMayhem(t)
		var file bytes.Buffer
		save(t, &file, slices.Values(events))
		c := New(Options{})
		if err := history.Scan("saved", &file, c.Add); err != nil {
			t.Fatal(err)
		}
		if live, saved := feed(t, New(Options{}), events), c.Finish(); !reflect.DeepEqual(live, saved) {
			t.Fatalf("live: %s\nsaved: %s", describe(live), describe(saved))
		}
	})
}
