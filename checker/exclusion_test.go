package checker

import (
	"strings"
	"testing"
)

func TestExclusion(t *testing.T) {
	cases{
		{"in turn", "pass", "a holds; a unlocks; b holds; b unlocks"},
		{"two holders", "exclusion", "a holds; b holds; a yes"},
		{"first is not asked again", "pass", "a holds; partition a; b holds"},
		{"asked before the grant, answers after", "pass", "a holds; a ask; b holds; a answers"},
		{"answers during its release", "exclusion", "a holds; b holds; a ask; a unlocks; a answers"},
		{"late answer may be about the next hold", "pass", "a holds; b holds; a ask; a unlocks; b unlocks; a locks; a answers"},
		{"second never says yes", "pass", "a holds; b locks; b no; a yes"},
		{"a check that throws is no yes", "pass", "a holds; b holds; a ask; a throws"},
		{"a check that throws is no no", "exclusion", "a holds; a ask; a throws; b holds; a yes"},
		{"a no stands", "pass", "a holds; a no; b holds; a yes"},
		{"yes after the release", "pass", "a holds; a unlocks; b holds; a yes"},
		{"other keys", "pass", "a holds key=x; b holds key=y; a yes key=x"},
		{"one client on two keys", "exclusion", "a holds key=x; a holds key=y; b holds key=x; a yes key=x"},
		{"readers share", "pass", "rw; a holds read; b holds read; a yes read"},
		{"writer beside a reader", "exclusion", "rw; a holds read; b holds; a yes read"},
		{"reader beside a writer", "exclusion", "rw; a holds; b holds read; a yes"},
		{"own read and write", "pass", "rw; a holds; a holds read; a yes; a unlocks; b holds read; a yes read"},
		{"downgrade lets a writer in", "exclusion", "rw; a holds; b acquire; a holds read; a unlocks; b granted; b yes; a yes read"},
		{"permits suffice", "pass", "semaphore permits=2; a holds; b holds; a yes"},
		{"permits exceeded", "exclusion", "semaphore permits=2; a holds; b holds; c holds; a yes; b yes"},
		{"three, but never at once", "pass", "semaphore permits=2; a holds; b holds; a yes; c holds; b yes"},
		{"nested acquire continues the hold", "exclusion", "a holds; b holds; b unlocks; a holds"},
		{"hold outlasts an inner release", "exclusion", "a holds; a holds; a unlocks; b holds; a yes"},
		{"new hold after a failed release", "pass", "a holds; a release; a release-errs; b holds; b unlocks; a holds"},
		{"new hold after an uncertain depth", "pass", "a holds; a holds; a release; a release-errs; a unlocks; b holds; b unlocks; a holds"},
		{"retried inner release", "exclusion", "a holds; a holds; a release; a release-errs; a unlocks; b holds; a yes"},
		{"leads again", "pass", "election; a holds; a no; b holds; b unlocks; a holds"},
		{"two leaders", "exclusion", "election; a holds; linger a; b holds; a yes"},
		{"crashed holder", "pass", "a holds; crash a; heal; b holds; a yes"},
	}.check(t, Options{})
}

func TestExcuses(t *testing.T) {
	cases{
		{"just after an expiry", "pass", "a holds; expire a; heal; +30ms; b holds; a yes; a no"},
		{"all through a pause", "pass", "a holds; pause a; +3s; b holds; heal; +900ms; a yes; a no"},
		{"past the excuse", "exclusion? notice?", "a holds; expire a; heal; b holds; +1s; a yes; b yes"},
		{"past the excuse again", "exclusion notice?", "mutex suspected=exclusion; a holds; expire a; heal; b holds; +1s; a yes; b yes"},
		{"began before the fault", "exclusion", "a holds; b holds; expire a; heal; a yes"},
		{"a partition", "exclusion", "a holds; partition a; b holds; a yes"},
		{"a failover", "exclusion", "a holds; kill servers; b holds; a yes"},
		{"someone else's", "exclusion", "a holds; expire c; heal; b holds; a yes"},
		{"grant on its way", "pass", "a acquire; expire a session=1; heal; b holds; a granted session=1; a yes; b yes; a no"},
		{"grant in a new session", "exclusion", "b holds; a acquire; expire a session=1; heal; a granted session=2; a yes; b yes"},
		{"acquire after the heal", "exclusion", "expire a session=1; heal; b holds; a holds session=1; b yes"},
		{"acquire carried on", "pass", "election; a acquire; a refused; expire a session=1; heal; b holds; a holds again session=1; b yes; a no"},
		{"downgrade of an excused write", "pass", "rw; a holds; expire a; heal; b holds; a holds read; b yes"},
		{"two excuses in a row", "pass", "a holds; pause a; heal; +900ms; pause a; b holds; +2s; heal; a yes; b yes"},
		{"no lease to run out", "pass", "bare; a holds; expire a; heal; b holds; +9s; a yes; b yes"},
	}.check(t, Options{})
}

func TestWithoutChecks(t *testing.T) {
	cases{
		{"in turn", "pass", "bare; a locks; a unlocks; b locks; b unlocks"},
		{"both release", "exclusion", "bare; a locks; b locks; a unlocks; b unlocks"},
		{"granted during the release", "pass", "bare; a locks; a release; b locks; a released; b unlocks"},
		{"lease ran out", "pass", "bare; a locks; b locks; a release; a release-refused; b unlocks"},
		{"and it acquires again", "pass", "bare; a locks; b locks; b unlocks; a release; a release-refused; a locks; a unlocks"},
		{"second release succeeds", "exclusion", "bare; a locks; a release; a release-refused; b locks; b unlocks; a unlocks"},
		{"unknown release", "pass", "bare; a locks; a release; a release-errs; b locks; b unlocks; a unlocks"},
		{"a check comes later", "pass", "bare; a locks; b locks; a unlocks; b unlocks; c holds"},
	}.check(t, Options{})
}

func TestStrict(t *testing.T) {
	cases{
		{"never released", "pass", "bare; a locks"},
		{"lease ran out", "exclusion", "bare; a locks; a release; b locks; a release-refused"},
		{"unknown release", "pass", "bare; a locks; a release; a release-errs; b locks"},
		{"it frees only once", "exclusion", "bare; a locks; a release; a release-errs; b locks; c locks"},
		{"release never returns", "pass", "bare; a locks; a release; b locks"},
		{"anyone may release", "pass", "bare; a locks; c unlocks; b locks"},
		{"release of a free lock", "exclusion", "bare; a unlocks"},
		{"unknown acquire", "pass", "bare; a acquire; a errs; b unlocks; c locks"},
	}.check(t, Options{Strict: true})
}

func TestPermitsOption(t *testing.T) {
	cases{{"two", "pass", "bare; a holds; b holds; a yes"}}.check(t, Options{Permits: 2})
}

func TestCountsGoOnAfterAViolation(t *testing.T) {
	r := run(t, strings.Repeat("a holds; b holds; a yes; a unlocks; b unlocks;", 1500)+
		"a holds; expire a; heal; b holds; b unlocks; c holds; a yes")
	want := Counts{Operations: 6004, Holds: 3003, HoldsAfterFault: 2, Faults: 1, ExcusedOverlaps: 2}
	if len(r.Violations) != 1 || r.Violations[0].Count != 1500 || r.Counts != want {
		t.Fatalf("%+v\n%s", r.Counts, describe(r))
	}
}

func TestSilentHolder(t *testing.T) {
	const backlog = 8
	turns := strings.Repeat("b holds; b unlocks;", 5*backlog)
	reads := strings.Repeat("b holds read; b unlocks read;", 5*backlog)
	for _, c := range (cases{
		{"stays silent", "pass", "a holds;" + turns},
		{"says yes at last", "exclusion", "a holds;" + turns + "a yes"},
		{"had an excuse", "pass", "a holds; pause a;" + turns + "heal; a yes"},
		{"was asked before", "pass", "a holds; a ask;" + turns + "a answers"},
		{"met only readers", "pass", "rw; a holds read;" + reads + "a yes read"},
		{"met a writer long ago", "inconclusive", "rw; a holds read; c holds; c unlocks;" + reads + "a yes read"},
	}) {
		checker := newSized(Options{}, 1, backlog)
		for _, e := range parse(c.script) {
			if err := checker.Add(e); err != nil {
				t.Fatal(err)
			}
			if n := len(checker.checked.lock("").unjudged); n > backlog+1 {
				t.Fatalf("%s: %d holds are kept", c.name, n)
			}
		}
		if r := checker.Finish(); summary(r) != c.want {
			t.Errorf("%s: want %s, got %s", c.name, c.want, describe(r))
		}
	}
}
