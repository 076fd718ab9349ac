package checker

import (
	"math"
	"strings"
	"testing"

	"github.com/anishathalye/porcupine"
	"pgregory.net/rapid"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

func TestCount(t *testing.T) {
	cases{
		{"in turn", "pass", "counter; a add; a added value=1; b add; b added value=2; a get; a got value=2"},
		{"at once", "pass", "counter; a add; b add; a added value=2; b added value=1"},
		{"twice", "count", "counter; a add; a added value=2"},
		{"lost", "count", "counter; a add; b add; a added value=1; b added value=1"},
		{"stale", "count", "counter; a add; a added value=1; b get; b got value=0"},
		{"unknown, and late", "pass", "counter; a add; a add-errs; b get; b got value=0; b get; b got value=1"},
		{"unknown, and twice", "count", "counter; a add; a add-errs; b get; b got value=2"},
		{"refused, yet added", "count", "counter; a add; a add-refused; b get; b got value=1"},
		{"crashed", "pass", "counter; a add; crash a; heal; b get; b got value=1"},
		{"hangs", "progress?", "counter; b get; b got value=0; a add; +5s"},
		{"keeps failing", "progress?", "counter; b get; b got value=0; a get probe; a get-errs; +5s; a get probe; a get-errs"},
	}.check(t, Options{})
}

func TestCountKeepsToItsBudget(t *testing.T) {
	unknown := func(n int) string { return strings.Repeat("; a add; a add-errs", n) + "; b get; b got value=1" }
	reads := strings.Repeat("; b get; b got value=0", mostReadings+1)
	cases{
		{"many unknown", "pass", "counter" + unknown(mostUnknown)},
		{"too many", "inconclusive", "counter" + unknown(3*mostUnknown)},
		{"broken first", "count", "counter; b add; b added value=2" + unknown(3*mostUnknown)},
		{"out for long", "count", "counter; partition a; a add" + reads + "; b get; b got value=2"},
		{"back too late", "inconclusive", "counter; partition a; a add" + reads + "; a added value=1"},
	}.check(t, Options{})
}

func TestRegistry(t *testing.T) {
	cases{
		{"listed", "pass", `registry; a registers; +5s; b list; b listed value=["a"]`},
		{"lags", "pass", `registry; a registers; +3s; b list; b listed value=[]`},
		{"missing", "registry?", `registry; a registers; +5s; b list; b listed value=[]`},
		{"after a fault", "pass", `registry; a registers; +5s; expire a; heal; +3s; b list; b listed value=[]`},
		{"left", "registry?", `registry; a registers; a unregisters; +5s; b list; b listed value=["a"]`},
		{"crashed", "registry?", `registry; a registers; crash a; heal; +5s; b list; b listed value=["a"]`},
		{"unsure", "pass", `registry; a register-errs; +5s; b list; b listed value=["a"]; b list; b listed value=[]`},
		{"made up", "registry?", `registry; +5s; b list; b listed value=["x"]`},
	}.check(t, Options{})
}

func TestFreshness(t *testing.T) {
	cases{
		{"fresh", "pass", "a holds; b serves value=0; a updated value=1; b serves value=1"},
		{"stale", "freshness", "a holds; a updated value=2; a updated value=1; b serves value=1"},
		{"excused", "pass", "a holds; expire a; heal; a no; b updated value=1; +2s; b serves value=0"},
		{"no longer", "freshness", "a holds; expire a; heal; a no; +2s; b updated value=1; b serves value=0"},
	}.check(t, Options{})
}

// plainCounter is the textbook model, in which an add of unknown outcome may come at any later time.
var plainCounter = porcupine.Model{
	Init: func() any { return int64(0) },
	Step: func(state, f, output any) (bool, any) {
		value := state.(int64)
		if f == history.Add {
			value++
		}
		return output == nil || output == value, value
	},
}

func TestCountAgreesWithUnpinnedPorcupine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events := []history.Event{{Process: history.Runner, Type: history.Info, F: history.Begin, Header: &history.Header{Kind: recipes.Counter}}}
		var operations []porcupine.Operation
		pending, adds := map[int]porcupine.Operation{}, int64(0)
		for at := range rapid.Int64Range(0, 24).Draw(t, "events") {
			p := rapid.IntRange(0, 2).Draw(t, "client")
			op, returns := pending[p]
			if !returns {
				f := rapid.SampledFrom([]string{history.Add, history.Get}).Draw(t, "call")
				pending[p] = porcupine.Operation{Input: f, Call: at, Return: math.MaxInt64}
				events = append(events, history.Event{Process: history.Process(p), Type: history.Invoke, F: f})
				continue
			}
			delete(pending, p)
			e := history.Event{Process: history.Process(p), F: op.Input.(string)}
			e.Type = rapid.SampledFrom([]history.Type{history.OK, history.OK, history.OK, history.Info, history.Fail}).Draw(t, "outcome")
			if e.F == history.Add && e.Type != history.Fail {
				adds++
			}
			if e.Type == history.OK {
				value := adds + rapid.SampledFrom([]int64{0, 0, 0, 0, 0, 1, -1}).Draw(t, "slip")
				e.Value, op.Output, op.Return = history.Int(value), value, at
			}
			if events = append(events, e); e.Type != history.Fail {
				operations = append(operations, op)
			}
		}
		for p := range 3 {
			if op, ok := pending[p]; ok {
				operations = append(operations, op)
			}
		}
		report := feed(t, newSized(Options{}, rapid.IntRange(0, 4).Draw(t, "batch"), backlogLimit), events)
		if sound := porcupine.CheckOperations(plainCounter, operations); sound == (report.Verdict == Fail) {
			t.Fatalf("porcupine says linearizable=%v, and the checker %+v", sound, report.Violations)
		}
	})
}
