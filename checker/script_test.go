package checker

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// A script is a history in short. Steps are parted by semicolons or lines, and events are a
// millisecond apart. The lease is 1s and the bound 4s.
//
//	rw fair permits=2    the header, if the first step starts with a kind; "bare" for none
//	a acquire read       a client's step (see verbs), then its options (see option)
//	expire a session=1   a fault that fires, on a client or on the servers
//	heal                 ends the latest fault that is active
//	a sets entry=k       a change by a request sent just now, or in the call that began at sent=
//	expires entry=k      a change that the store makes itself; "gap" is one in the witness
//	+2s                  time passes
//	cut                  as the last step, leaves out the end event
type script struct {
	events []history.Event
	now    time.Duration
	faults int
	active []int
}

// verbs are a client's steps, as "f type value" for each event.
var verbs = map[string][]string{
	"acquire": {"acquire invoke"}, "granted": {"acquire ok"},
	"refused": {"acquire fail"}, "errs": {"acquire info"},
	"ask": {"check invoke"}, "answers": {"check ok true"}, "throws": {"check info"},
	"yes": {"check invoke", "check ok true"}, "no": {"check invoke", "check ok false"},
	"release": {"release invoke"}, "released": {"release ok"},
	"release-refused": {"release fail"}, "release-errs": {"release info"},
	"locks":   {"acquire invoke", "acquire ok"},
	"holds":   {"acquire invoke", "acquire ok", "check invoke", "check ok true"},
	"unlocks": {"release invoke", "release ok"},
	"reads":   {"read ok"}, "writes": {"write ok"}, "fenced": {"write fail"},
	"queued": {"queued info"}, "leftover": {"leftover info"}, "wire": {"wire info"},
	"add": {"add invoke"}, "added": {"add ok"}, "add-errs": {"add info"}, "add-refused": {"add fail"},
	"get": {"get invoke"}, "got": {"get ok"}, "get-errs": {"get info"},
	"registers": {"register invoke", "register ok"}, "register-errs": {"register invoke", "register info"},
	"unregisters": {"unregister invoke", "unregister ok"}, "list": {"list invoke"}, "listed": {"list ok"},
	"updated": {"update ok"}, "serves": {"lookup ok"},
	"sets": {"change info set", "change info expire"}, "creates": {"change info create"}, "renews": {"change info expire"},
	"adds": {"change info zadd"}, "removes": {"change info zrem"}, "deletes": {"change info del"},
	"hears": {"wire info"}, "blocks": {"note info"},
}

var opEffects = map[string]history.Effect{
	"set": history.Replaced, "expire": history.Renewed, "create": history.Added, "zadd": history.Added,
	"zrem": history.Removed, "del": history.Deleted,
}

func parse(text string) []history.Event {
	steps := strings.FieldsFunc(text, func(r rune) bool { return r == ';' || r == '\n' })
	steps = slices.DeleteFunc(steps, func(step string) bool { return strings.TrimSpace(step) == "" })
	s := new(script)
	first := strings.Fields(steps[0])
	switch first[0] {
	case "bare":
		steps = append(steps[1:], "cut")
	case "mutex", "rw", "semaphore", "election", "counter", "registry":
		s.begin(first)
		steps = steps[1:]
	default:
		s.begin([]string{"mutex"})
	}
	for _, step := range steps {
		if strings.TrimSpace(step) == "cut" {
			return s.events
		}
		s.step(strings.Fields(step))
	}
	s.add(history.Event{Process: history.Runner, Type: history.Info, F: history.End})
	return s.events
}

func (s *script) add(e history.Event) {
	e.Time, s.now = s.now, s.now+time.Millisecond
	s.events = append(s.events, e)
}

func (s *script) begin(words []string) {
	h := &history.Header{
		Version: history.Version, Kind: recipes.Kind(words[0]),
		Lease: time.Second, Bound: 4 * time.Second, Clients: []string{"a", "b", "c", "d"},
	}
	for _, word := range words[1:] {
		switch name, value, _ := strings.Cut(word, "="); name {
		case "permits":
			h.Permits = must(strconv.Atoi(value))
		case "suspected":
			h.Suspected = append(h.Suspected, value)
		case "recipe":
			h.Recipe = value
		case "keys":
			h.Witnessed, h.Expiring = true, true
		case "sessions":
			h.Witnessed = true
		case "lacks":
			h.Lacks = append(h.Lacks, recipes.Feature(value))
		case "generated":
			h.Generated = true
		default:
			h.Promises = append(h.Promises, recipes.Promise(word))
		}
	}
	s.add(history.Event{Process: history.Runner, Type: history.Info, F: history.Begin, Header: h})
}

func (s *script) step(words []string) {
	switch word := words[0]; {
	case word[0] == '+':
		s.now += must(time.ParseDuration(word))
	case word == history.Starved || word == history.Strained || word == history.Gap:
		s.add(history.Event{Process: history.Runner, Type: history.Info, F: word})
	case word == "expires":
		s.add(option(history.Event{Process: history.Runner, Type: history.Info, F: history.Change, Entry: "k", Effect: history.Expired}, words[1:]))
	case word == "heal":
		last := len(s.active) - 1
		s.add(history.Event{Process: history.Nemesis, Type: history.Info, F: history.Heal, Fault: s.active[last]})
		s.active = s.active[:last]
	case len(word) == 1:
		if verbs[words[1]] == nil {
			panic("unknown verb " + words[1])
		}
		sent := s.now
		for _, event := range verbs[words[1]] {
			parts := append(strings.Fields(event), "")
			e := history.Event{
				Process: history.Process(word[0] - 'a'),
				F:       parts[0], Type: history.Type(parts[1]), Value: history.Value(parts[2]),
			}
			if e.F == history.Change {
				e.Op, e.Value, e.Effect, e.Entry, e.Sent = parts[2], "", opEffects[parts[2]], "k", sent
			}
			if e.Effect == history.Renewed {
				e.Term = time.Second
			}
			if words[1] == "hears" {
				e.Sent = s.events[len(s.events)-1].Sent
			}
			s.add(option(e, words[2:]))
		}
	default:
		s.faults++
		e := option(history.Event{Process: history.Nemesis, Type: history.Invoke, F: word, Fault: s.faults}, words[1:])
		s.add(e)
		switch {
		case slices.Contains(words, "unfired"):
		case slices.Contains(words, "missed"):
			e.Type = history.Fail
			s.add(e)
		default:
			e.Type, s.active = history.OK, append(s.active, s.faults)
			s.add(e)
		}
	}
}

func option(e history.Event, words []string) history.Event {
	for _, word := range words {
		switch name, value, _ := strings.Cut(word, "="); name {
		case "a", "b", "c", "d":
			e.Victim = new(history.Process(name[0] - 'a'))
		case "read":
			e.Mode = recipes.Read
		case "again":
			e.Again = true
		case "probe":
			e.Probe = true
		case "random":
			e.Random = true
		case "panic":
			e.Panic, e.Error = true, "index out of range\ngoroutine 7"
		case "key":
			e.Key = value
		case "text":
			e.Text = value
		case "value":
			e.Value = history.Value(value)
		case "token":
			e.Token = int64(must(strconv.Atoi(value)))
		case "place":
			e.Place = int64(must(strconv.Atoi(value)))
		case "session":
			e.Session = must(strconv.Atoi(value))
		case "timeout":
			e.Timeout = new(must(time.ParseDuration(value)))
		case "entry":
			e.Entry = value
		case "term":
			if e.Effect == history.Renewed {
				e.Term = must(time.ParseDuration(value))
			}
		case "sent":
			e.Sent = must(time.ParseDuration(value))
		case "inapplicable":
			e.Inapplicable = true
		case "servers", "unfired", "missed":
		default:
			panic("unknown option " + word)
		}
	}
	return e
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// failer is what *testing.T, *testing.B and *rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// newSized returns a Checker whose batches and backlog are small enough for a test to cross.
func newSized(options Options, batch, backlog int) *Checker {
	c := New(options)
	for _, t := range []*trial{c.checked, c.unchecked} {
		t.unjudged.batch, t.unjudged.backlog, t.forgetEvery = batch, backlog, batch-1
	}
	return c
}

func feed(t failer, c *Checker, events []history.Event) Report {
	t.Helper()
	for i, e := range events {
		if err := c.Add(e); err != nil {
			t.Fatalf("event %d: %v", i, err)
		}
	}
	return c.Finish()
}

func run(t failer, script string) Report {
	t.Helper()
	return feed(t, New(Options{}), parse(script))
}

// summary names the guarantees broken, a suspect with a question mark, or else gives the verdict.
func summary(r Report) string {
	var words []string
	for _, v := range r.Violations {
		words = append(words, v.Guarantee)
	}
	for _, v := range r.Suspects {
		words = append(words, v.Guarantee+"?")
	}
	if len(words) == 0 {
		return string(r.Verdict)
	}
	slices.Sort(words)
	return strings.Join(slices.Compact(words), " ")
}

type cases []struct{ name, want, script string }

// check judges each script twice: settled at its end, and settled at every grant.
func (cs cases) check(t *testing.T, options Options) {
	for _, c := range cs {
		t.Run(c.name, func(t *testing.T) {
			for _, batch := range []int{batchSize, 1} {
				r := feed(t, newSized(options, batch, backlogLimit), parse(c.script))
				if got := summary(r); got != c.want {
					t.Fatalf("in batches of %d: got %q, want %q\n%s", batch, got, c.want, describe(r))
				}
				if (r.Verdict == Fail) != (len(r.Violations) > 0) || r.Verdict == Pass && len(r.Suspects) > 0 {
					t.Fatalf("the verdict does not fit:\n%s", describe(r))
				}
				if testing.Verbose() && batch == 1 && r.Verdict != Pass {
					t.Log(describe(r))
				}
			}
		})
	}
}

func describe(r Report) string {
	text := fmt.Sprintln(r.Verdict, r.Doubts)
	for _, v := range slices.Concat(r.Violations, r.Suspects) {
		text += fmt.Sprintf("%s x%d: %s\n%s", v.ID, v.Count, v.Message, tell(v))
	}
	return text
}

func tell(v Violation) (text string) {
	for _, line := range v.Story {
		text += fmt.Sprintf("%v %s: %s\n", line.Time, line.Who, line.Text)
	}
	return text
}
