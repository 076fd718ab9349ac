package checker

import (
	"strings"
	"testing"
)

func TestFencing(t *testing.T) {
	const lost = "a holds token=1; a reads value=0; pause a; b holds token=2; b reads value=0; b writes value=1; heal;"
	cases{
		{"rising", "pass", "mutex fenced; a holds token=1; a unlocks; b holds token=2"},
		{"equal", "fencing", "mutex fenced; a holds token=1; a unlocks; b holds token=1"},
		{"not promised", "pass", "a holds token=2; a unlocks; b holds token=1"},
		{"same client", "pass", "election fenced; a holds token=2; a no; a holds token=2"},
		{"below an earlier rival", "fencing", "mutex fenced; b holds token=3; b unlocks; a holds token=5; a unlocks; a holds token=2"},
		{"other keys", "pass", "mutex fenced; a holds key=x token=2; b holds key=y token=1"},
		{"readers in any order", "pass", "rw fenced; a holds read token=2; b holds read token=1"},
		{"writer below a reader", "fencing", "rw fenced; a holds read token=3; b holds read token=1; a unlocks read; b unlocks read; c holds token=2"},
		{"reader below a writer", "fencing", "rw fenced; a holds token=3; a unlocks; b holds read token=2"},
		{"downgrade", "pass", "rw fenced; a holds token=1; a holds read token=9; a unlocks; a unlocks read; b holds token=2"},
		{"stale grant says no", "pass", "mutex fenced; a acquire; delay a; b holds token=2; heal; a granted token=1; a no"},
		{"stale grant with an excuse", "pass", "mutex fenced; a acquire; expire a; heal; b holds token=2; a granted token=1; a yes; a no"},
		{"and past it", "fencing?", "mutex fenced; a acquire; pause a; b holds token=2; b unlocks; heal; a granted token=1; +2s; a yes"},
		{"token falls after an expiry", "fencing", "mutex fenced; a holds token=5; expire a; heal; a no; b holds token=1"},
		{"semaphore", "pass", "semaphore fenced permits=2; a holds token=2; b holds token=1"},
		{"lost update", "fencing", "mutex fenced;" + lost + "a writes value=1 token=1"},
		{"stale write refused", "pass", "mutex fenced;" + lost + "a fenced value=1 token=1"},
		{"lost update, no promise", "pass", lost + "a writes value=1"},
	}.check(t, Options{})

	if r := run(t, lost+"a writes value=1; a fenced; b writes value=2"); r.LostUpdates != 1 || r.FencedWrites != 1 {
		t.Errorf("%+v", r.Counts)
	}
}

func TestOrphan(t *testing.T) {
	cases{
		{"first time", "orphan?", "a holds; a unlocks; a leftover"},
		{"recurs", "orphan", "mutex suspected=orphan; a holds; a unlocks; a leftover"},
		{"explains a wait", "orphan?", "a holds; a unlocks; b acquire; +5s; b refused; a leftover"},
		{"but not on another key", "orphan? progress?", "a holds key=x; a unlocks key=x; b acquire key=y; +5s; a leftover key=x"},
		{"gone by itself in time", "pass", "a holds; delay a; a unlocks; heal; b acquire; +1s; b granted; b yes"},
		{"crashed client", "pass", "a holds; crash a; heal; a leftover"},
		{"no header", "pass", "bare; a holds; a unlocks; a leftover"},
	}.check(t, Options{})
}

func TestProgress(t *testing.T) {
	const used = "d holds; d unlocks;"
	retries := func(n int, outcome string) string { return strings.Repeat("a "+outcome+"; +1s; a acquire again;", n) }
	cases{
		{"pending at the end", "progress?", used + "a acquire; +4s"},
		{"just in time", "pass", used + "a acquire; +3990ms; a granted"},
		{"granted too late", "progress?", used + "a acquire; +4s; a granted"},
		{"recurs", "progress", "mutex suspected=progress;" + used + "a acquire; +4s; a refused"},
		{"gave up", "pass", used + "a acquire; +3s; a refused; +9s; a acquire; +3s; a granted"},
		{"carried on", "progress?", used + "a acquire;" + retries(5, "refused") + "a refused"},
		{"handle stays unusable", "progress?", "a holds; drop a; heal; a release; a release-errs; a acquire;" + retries(5, "errs") + "a errs"},
		{"handle recovers", "pass", used + "a acquire;" + retries(3, "errs") + "a granted"},
		{"behind a holder", "pass", "a holds; b acquire; +9s; a unlocks; +3s; b granted"},
		{"behind one that said no", "progress?", "a holds; b acquire; a no; +5s"},
		{"behind one that crashed", "progress?", "a holds; b acquire; crash a; heal; +5s"},
		{"behind a failed inner release", "pass", "a holds; a holds; a release; a release-errs; a yes; b acquire; +9s"},
		{"and after its outer one", "progress?", "a holds; a holds; a release; a release-errs; a yes; a unlocks; b acquire; +5s"},
		{"during a fault on anyone", "pass", used + "a acquire; partition c; +9s; heal; +3s; a granted"},
		{"a heal restarts it", "pass", used + "a acquire; +3s; kill servers; heal; +3s; a granted"},
		{"after the heal", "progress?", used + "a acquire; partition a; heal; +4s"},
		{"before the fault", "progress?", used + "a acquire; +4s; partition c; heal; a granted"},
		{"a grant restarts it", "pass", used + "a acquire; +3s; b holds; b unlocks; +3s; a granted"},
		{"but not on another key", "progress?", used + "a acquire; +3s; b holds key=y; b unlocks key=y; +3s"},
		{"waiter crashed", "pass", used + "a acquire timeout=1s; crash a; heal; +9s"},
		{"reader behind a waiting writer", "pass", "rw; a holds read; b acquire; c acquire read; +9s"},
		{"reader behind a reader", "progress?", "rw; a holds read; c acquire read; +5s"},
		{"reader and writer deadlock", "progress?", "rw; a holds; b acquire read; c acquire; a unlocks; +5s"},
		{"downgrade blocks", "progress?", "rw downgrade; a holds; a acquire read; +5s"},
		{"downgrade not promised", "pass", "rw; a holds; a acquire read; +5s"},
		{"waits for itself", "pass", "a holds; a acquire; +5s"},
		{"all permits taken", "pass", "semaphore permits=2; a holds; b holds; c acquire; +9s"},
		{"a permit is free", "progress?", "semaphore permits=2; a holds; c acquire; +5s"},
		{"no leader emerges", "progress?", "election; a holds; a no; a acquire;" + retries(5, "refused")},
		{"a candidate may lead unawares", "pass", "election;" + used + "a acquire; a refused; b acquire; +9s"},
		{"release hangs", "progress?", "a holds; a release; +4s"},
		{"release is slow under a fault", "pass", "a holds; partition a; a release; +9s; heal; +3s; a released"},
		{"check hangs", "progress?", "a holds; a ask; +4s"},
		{"timeout ignored", "progress?", "a holds; b acquire timeout=1s; +5s"},
		{"timeout a little late", "pass", "a holds; b acquire timeout=1s; +4s; b refused"},
		{"longest timeout", "pass", "a holds; b acquire timeout=2562047h47m16s; +9s"},
		{"no header", "pass", "bare;" + used + "a acquire; +99s; a granted"},
	}.check(t, Options{})
}

func TestNotice(t *testing.T) {
	cases{
		{"never learns of an expiry", "notice?", "a holds session=1; expire a session=1; heal; +1s; a yes"},
		{"learns in time", "pass", "a holds; expire a; heal; +900ms; a yes; +1s; a no"},
		{"asked in time, answers late", "pass", "a holds; expire a; heal; a ask; +2s; a answers"},
		{"stale grant is kept", "notice?", "a acquire; expire a session=1; heal; a granted session=1; +1s; a yes"},
		{"stale grant is given up", "pass", "a acquire; expire a session=1; heal; a granted session=1; a yes; a no"},
		{"new session", "pass", "a acquire; expire a session=1; heal; a granted session=2; +2s; a yes"},
		{"older session", "pass", "a holds session=1; expire a session=2; heal; +2s; a yes"},
		{"harmless pause", "pass", "a holds; pause a; heal; +2s; a yes"},
		{"pause cost the lock", "notice?", "a holds; pause a; +2s; b holds; b unlocks; heal; +1s; a yes"},
		{"a reader joined", "pass", "rw; a holds read; pause a; b holds read; heal; +2s; a yes read"},
		{"a free permit went", "pass", "semaphore permits=2; a holds; pause a; b holds; heal; +2s; a yes"},
		{"its own permit went", "notice?", "semaphore permits=2; a holds; b holds; pause a; c holds; c unlocks; heal; +2s; a yes"},
		{"the rival's grant was stale", "pass", "b acquire; delay b; a holds; pause a; b granted; b no; heal; heal; +2s; a yes"},
		{"paused while it waited", "pass", "a acquire; pause a; b holds; b unlocks; heal; a granted; +2s; a yes"},
	}.check(t, Options{})
}

func TestFairness(t *testing.T) {
	const (
		queue    = "a acquire; a queued place=1; b acquire; b queued place=2;"
		overtake = "b granted; b yes; b unlocks; a granted"
	)
	cases{
		{"in order", "pass", "mutex fair;" + queue + "a granted; a yes; a unlocks; b granted"},
		{"overtaken", "fairness", "mutex fair;" + queue + overtake},
		{"not promised", "pass", queue + overtake},
		{"invoked first, queued second", "pass", "mutex fair; a acquire; b acquire; b queued place=1; a queued place=2;" + overtake},
		{"place recorded late", "fairness", "mutex fair; a acquire; b acquire; b queued place=2; b granted; b yes; a queued place=1; b unlocks; a granted"},
		{"first gave up", "pass", "mutex fair;" + queue + "a refused; b granted; b yes; b unlocks; a acquire; a queued place=3; a granted"},
		{"queued twice", "pass", "mutex fair;" + queue + "a queued place=3;" + overtake},
		{"fault meanwhile", "pass", "mutex fair;" + queue + "drop a; heal;" + overtake},
		{"fault on servers", "pass", "mutex fair;" + queue + "kill servers; heal;" + overtake},
		{"fault long over", "fairness", "mutex fair; drop a; heal; +5s;" + queue + overtake},
		{"carried on", "fairness", "election fair;" + queue + "a refused; a acquire again;" + overtake},
		{"readers", "pass", "rw fair; a acquire read; a queued place=1; b acquire read; b queued place=2; b granted; b yes read; a granted"},
		{"downgrade", "pass", "rw fair; a holds; b acquire; b queued place=2; a acquire read; a queued place=3; a granted; a unlocks; a unlocks read; b granted"},
	}.check(t, Options{})
}

func TestReentrancy(t *testing.T) {
	const held = "mutex reentrant; a holds;"
	cases{
		{"sound", "pass", held + "a holds; b acquire; a unlocks; a yes; a unlocks; b granted"},
		{"refused", "reentrancy", held + "a acquire timeout=0s; a refused"},
		{"times out", "reentrancy?", held + "a acquire timeout=1s; +1s; a refused"},
		{"blocks", "reentrancy?", held + "a acquire; +5s"},
		{"errs", "reentrancy?", held + "a acquire; a errs"},
		{"not promised", "pass", "a holds; a acquire; a refused"},
		{"under a fault", "pass", held + "partition a; a acquire; +9s; a refused"},
		{"hold was lost", "pass", held + "a acquire; a no; a refused"},
		{"inner release frees it", "reentrancy", held + "a holds; a unlocks; b holds"},
		{"granted before it returns", "reentrancy", held + "a holds; b acquire; a release; b granted; a released"},
		{"inner release, then no", "reentrancy?", held + "a holds; a unlocks; a no"},
		{"no after a fault", "pass", held + "a holds; a unlocks; expire a; heal; a no; b holds"},
		{"stale grant", "pass", "mutex reentrant; b acquire; delay b; a holds; a holds; a unlocks; heal; b granted; b no"},
		{"another reader", "pass", "rw reentrant; a holds read; a holds read; a unlocks read; b holds read"},
	}.check(t, Options{})
}

func TestOwnership(t *testing.T) {
	cases{
		{"stranger frees it", "ownership", "b holds; a unlocks; c holds"},
		{"and the holder goes on", "exclusion ownership", "b holds; a unlocks; c holds; b yes"},
		{"and the holder notices", "ownership", "b holds; a unlocks; b no; c holds"},
		{"although it errs", "ownership", "b holds; a release; a release-errs; c holds"},
		{"it surely failed", "pass", "b holds; a release; a release-refused; c holds"},
		{"to no effect", "pass", "b holds; c acquire; a unlocks; b yes; b release; c granted; b released"},
		{"lost hold frees it", "ownership", "a holds; expire a; heal; b holds; a no; a unlocks; c holds"},
		{"paused holder frees it", "ownership", "a holds; pause a; b holds; heal; a yes; a unlocks; c holds"},
		{"fault on the holder", "pass", "b holds; partition b; heal; +3s; a unlocks; c holds"},
		{"fault on servers", "pass", "kill servers; heal; b holds; a unlocks; c holds"},
		{"fault long over", "ownership", "kill servers; heal; +5s; b holds; a unlocks; c holds"},
		{"grants everyone", "exclusion", "a holds; b holds; a yes; a unlocks; d unlocks; c holds"},
		{"shared under a partition", "exclusion", "a holds; partition a; b holds; a yes; a unlocks; c holds"},
		{"stale grant", "pass", "c acquire; delay c; b holds; a unlocks; heal; c granted; c no"},
		{"a candidate resigns", "pass", "election; b holds; a unlocks; c holds"},
		{"another reader", "pass", "rw; b holds read; a unlocks read; c holds read"},
		{"a free permit", "pass", "semaphore permits=2; b holds; a unlocks; c holds"},
		{"release worked, but says not held", "pass", "a holds; a release; drop a; heal; b holds; a release-errs; a release; a release-errs; b yes; b unlocks; c holds"},
	}.check(t, Options{})
}

func TestPanic(t *testing.T) {
	cases{
		{"panics", "panic", "a acquire; drop a; heal; a errs panic"},
		{"only errs", "pass", "a acquire; drop a; heal; a errs; b holds"},
		{"no header", "panic", "bare; a acquire; a errs panic"},
	}.check(t, Options{})
}
