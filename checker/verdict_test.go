package checker

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestInconclusive(t *testing.T) {
	work := func(n int) string { return strings.Repeat("a holds; a unlocks;", n) }
	cases{
		{"no operation", "inconclusive", "mutex"},
		{"no yes", "inconclusive", "a locks; a no"},
		{"only a probe", "pass", "a holds probe"},
		{"no end", "inconclusive", "a holds; cut"},
		{"no end, but broken", "exclusion", "a holds; b holds; a yes; cut"},
		{"fault missed", "inconclusive", "drop a missed; a holds"},
		{"fault never fired", "inconclusive", "drop a unfired; a holds"},
		{"random fault missed", "pass", "drop a random missed; a holds"},
		{"starved", "inconclusive", "a holds; starved"},
		{"strained", "pass", "a holds; strained"},
		{"strained, and nothing shown", "inconclusive", "a holds; strained; partition a; a no; heal"},
		{"strained, and a holder gives way", "inconclusive", "a holds; c unlocks; strained; a no; a unlocks; b holds"},
		{"strained, and two confirm", "exclusion", "a holds; b holds; a yes; strained"},
		{"strained, and late again", "progress?", "mutex suspected=progress; a holds; a unlocks; b acquire; +5s; strained"},
		{"strained, and a holder is robbed", "ownership?", "a holds; c unlocks; a no; b holds; strained"},
		{"starved and broken", "exclusion?", "mutex suspected=exclusion; a holds; b holds; a yes; starved"},
		{"another was suspected", "orphan?", "mutex suspected=notice; a holds; a unlocks; a leftover"},
		{"enough work", "pass", "mutex generated;" + work(10)},
		{"too little", "inconclusive", "mutex generated;" + work(9) + "a holds probe"},
		{"none after the fault", "inconclusive", "mutex generated;" + work(10) + "a locks; kill servers; heal; a yes; a unlocks; a holds probe"},
		{"some after the fault", "pass", "mutex generated;" + work(10) + "kill servers; heal; a holds"},
		{"no random fault fired", "inconclusive", "mutex generated; kill servers random missed;" + work(10)},
		{"one did", "pass", "mutex generated; kill servers random missed; pause a random; heal;" + work(10)},
	}.check(t, Options{})
}

// The runner and the search go by these two flags in what they run again.
func TestSlowMachineAsksForAnotherRun(t *testing.T) {
	for script, want := range map[string][2]bool{
		"a holds; strained":                           {false, false},
		"drop a missed; a holds":                      {false, false},
		"drop a missed; a holds; strained":            {true, false},
		"a holds; a no; a unlocks; b holds":           {false, false},
		"a holds; strained; a no; a unlocks; b holds": {true, true},
		"a holds; b holds; a yes; strained; a no":     {false, false},
	} {
		if r := run(t, script); [2]bool{r.Strained, r.Starved} != want {
			t.Errorf("%s: strained %t and starved %t, want %v", script, r.Strained, r.Starved, want)
		}
	}
}

func TestIDs(t *testing.T) {
	for script, want := range map[string]string{
		"mutex recipe=r; a acquire; drop a; heal; a errs; a leftover":             "r/orphan/acquire-error",
		"a acquire; drop a; heal; a granted; a unlocks; a leftover":               "orphan/acquire-ok",
		"a acquire; drop a; heal; a refused; a acquire again; a errs; a leftover": "orphan/acquire-error",
		"a holds; a release; drop a; heal; a release-errs; b acquire; +5s":        "progress/release-error",
		"a acquire; drop a; heal; +5s":                                            "progress/acquire-pending",
		"a acquire; drop a; heal; +5s; a refused":                                 "progress/acquire-refused",
		"a holds; partition a; b holds; a yes":                                    "exclusion/holding-ok",
		"a holds; partition a; b holds; b release; drop b; a yes":                 "exclusion/holding-ok",
		"a holds; partition a; c acquire key=y; drop c; b holds; a yes":           "exclusion/holding-ok",
		"partition a; heal; a holds; a unlocks; a leftover":                       "orphan/idle-ok",
		"a holds; b acquire; isolate servers; b granted; b yes; a yes":            "exclusion/holding-ok",
		"a acquire; partition a; a granted; wipe servers; b holds; a yes":         "exclusion/holding-ok",
		"a acquire; drop a; heal; a errs; kill servers; heal; a leftover":         "orphan/acquire-error",
		"a holds; c acquire; drop c; heal; wipe servers; b holds; a yes":          "exclusion/holding-ok",
		"rw; a holds; b holds read; a yes":                                        "exclusion/read-acquire-ok",
		"mutex reentrant; a holds; a acquire; a refused":                          "reentrancy/nested-acquire-refused",
		"election; a acquire; a refused; drop a; heal; a holds again; a leftover": "orphan/acquire-ok",
	} {
		r := run(t, script)
		if all := slices.Concat(r.Violations, r.Suspects); len(all) != 1 || all[0].ID != want {
			t.Errorf("%s: want only %s, got %s", script, want, describe(r))
		}
	}
}

func TestOneViolationForEachID(t *testing.T) {
	r := run(t, strings.Repeat("a acquire; drop a; heal; a errs panic; b holds; b release; drop b; heal; b release-errs panic;", 100))
	if len(r.Violations) != 2 || r.Violations[0].Count != 100 || r.Violations[0].ID != "panic/acquire-error" {
		t.Fatal(describe(r))
	}
}

func TestStory(t *testing.T) {
	v := run(t, "a holds; c acquire key=y; b acquire; partition a text=silence; a wire text=ping; a wire text=ping;"+
		"+1s; b granted token=2; b yes; a yes; a unlocks").Violations[0]
	const want = `1ms a: acquire
2ms a: granted
6ms b: acquire
8ms a: silence
9ms a: ping
1.011s b: granted, although a still held the lock (a confirmed its hold at 1.014s)
`
	if got := tell(v); got != want || v.Message != "b was granted the lock while a still held the lock, after the partition fault on a" {
		t.Errorf("%s\n%s", v.Message, got)
	}
}

func TestLongStoryKeepsTheFault(t *testing.T) {
	script := "a acquire; a wire text=create; drop a text=dropped; heal; a errs;"
	for i := range 200 {
		script += "a wire text=" + strings.Repeat("x", 1+i%7) + ";"
	}
	v := run(t, script+strings.Repeat("a wire text=list; a wire text=watch;", 5)+"a leftover text=node").Suspects[0]
	story := tell(v)
	for _, want := range []string{"create", "dropped", "no known outcome", "watch (these 2 lines 5 times)"} {
		if !strings.Contains(story, want) || len(v.Story) > storyLines || v.Story[len(v.Story)-1].Time != v.Time {
			t.Fatalf("want %q in at most %d lines that end at the break:\n%s", want, storyLines, story)
		}
	}
}

func TestMalformed(t *testing.T) {
	for script, want := range map[string]string{
		"a granted":                  "acquire returns, but was not invoked",
		"a acquire; a released":      "release returns, but was not invoked",
		"a acquire; a granted read":  "acquire returns, but was not invoked",
		"a acquire; a granted key=y": "acquire returns, but was not invoked",
		"a holds; a answers":         "check returns, but was not invoked",
		"a acquire; a release":       "release is invoked while its acquire is pending",
	} {
		c := New(Options{})
		var err error
		for _, e := range parse(script) {
			if err = c.Add(e); err != nil {
				break
			}
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", script, err, want)
		}
	}
}

func TestFile(t *testing.T) {
	const (
		begin = `{"process":"runner","type":"info","f":"begin","header":{"kind":"mutex"}}` + "\n"
		end   = `{"process":"runner","type":"info","f":"end"}` + "\n"
		turn  = `{"time":1200,"process":0,"type":"invoke","f":"acquire","key":"a","mode":"write"}
{"time":1900,"process":0,"type":"ok","f":"acquire","key":"a","mode":"write","token":17}
{"time":2000,"process":0,"type":"invoke","f":"check","key":"a","mode":"write"}
{"time":2100,"process":0,"type":"ok","f":"check","key":"a","mode":"write","value":true}
{"time":2200,"process":0,"type":"invoke","f":"release","key":"a","mode":"write"}
{"time":2900,"process":0,"type":"ok","f":"release","key":"a","mode":"write"}
`
		overlap = `[{:process 0 :type :invoke :f :acquire} {:process 0 :type :ok :f :acquire}
{:process :nemesis :type :invoke :f :start} {:process :nemesis :type :info :f :heal}
{:process 1 :type :invoke :f :acquire} {:process 1 :type :ok :f :acquire}
{:process 0 :type :invoke :f :release} {:process 0 :type :ok :f :release}
{:process 1 :type :invoke :f :release} {:process 1 :type :ok :f :release}`
	)
	for _, c := range (cases{
		{"no header", "pass", turn},
		{"whole", "pass", begin + turn + end},
		{"empty", "inconclusive", ""},
		{"no end", "inconclusive", begin + turn},
		{"cut short", "inconclusive", turn + `{"time":30`},
		{"cut short, but broken", "exclusion", overlap},
		{"not a lock's", "inconclusive", turn + `{"process":1,"type":"invoke","f":"cas"}`},
		{"after the end", "h:9: an event follows the end of the history", begin + turn + end + turn},
		{"late header", "h:7: a header must be the first event", turn + begin},
	}) {
		path := filepath.Join(t.TempDir(), "h")
		if err := os.WriteFile(path, []byte(c.script), 0o600); err != nil {
			t.Fatal(err)
		}
		r, header, err := File(path, Options{})
		got := summary(r)
		if err != nil {
			got = err.Error()[len(path)-1:]
		} else if (header != nil) != strings.HasPrefix(c.script, begin) {
			t.Errorf("%s: header is %v", c.name, header)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
