package checker

import "github.com/lockpick/lockpick/recipes"

// Guarantee is something that a recipe is held to.
type Guarantee struct {
	Name  string
	About string // one line, for listings
}

// guarantee is a row of the table.
type guarantee struct {
	name      string
	watch     func(judge) watcher
	appliesTo func(recipes.Kind) bool
	about     string
	// needs is what a history must have for it to be judged. One that has none is not even listed without that.
	needs string
}

// guarantees is the table of them all. To add one, write a file like orphan.go and a line here.
var guarantees = []guarantee{
	{"exclusion", watchExclusion, locks, "conflicting holds never overlap", "an acquire while another client holds"},
	{"fencing", watchFencing, locks, "tokens rise from holder to holder, and no update is lost", "holds by two clients, with one permit"},
	{"validity", watchValidity, locks, "a grant is good, and a healthy holder keeps it", "a holder with no fault on it"},
	{release, watchRelease, locks, "a holder's release works, and frees the lock", "a release by a holder with no fault on it"},
	{orphan, watchOrphan, leavesEntries, "a client that has released leaves nothing in the store", "every call to return, and then a look in the store"},
	{"progress", watchProgress, anyKind, "a free lock is granted, and every call returns", "a call"},
	{"notice", watchNotice, locks, "a holder learns that its lock was taken by force", "a holder whose lock is taken by force"},
	{"fairness", watchFairness, locks, "grants follow the order of the queue", "two waiters in a known order, with one permit"},
	{"reentrancy", watchReentrancy, locks, "a holder can acquire again, and holds until its last release", "a nested acquire with no fault on it"},
	{"ownership", watchOwnership, locks, "only the holder can free a lock", "a release by a client that does not hold, while another does"},
	{"panic", watchPanic, anyKind, "the library neither panics nor exits", "a call"},
	{"count", watchCount, anyKind, "a counter is linearizable, and no call adds twice", "a call that returns the count"},
	{"registry", watchRegistry, anyKind, "live instances are listed, and dead ones are not", "a list"},
	{"freshness", watchFreshness, locks, "a cache serves nothing older than a finished update", ""},
}

// The kinds that a guarantee can apply to.
func anyKind(recipes.Kind) bool         { return true }
func locks(k recipes.Kind) bool         { return k.Locks() }
func leavesEntries(k recipes.Kind) bool { return k != recipes.Counter }

// presumeLeases are the guarantees that take a holder with no fault on it to keep its lease.
var presumeLeases = []string{"ownership", "reentrancy"}

// Guarantees lists what the checker can find broken.
func Guarantees() []Guarantee {
	list := make([]Guarantee, len(guarantees))
	for i, g := range guarantees {
		list[i] = Guarantee{Name: g.name, About: g.about}
	}
	return list
}

// watcher is how one guarantee follows one history. Every function is optional, so a guarantee
// that does not apply returns the zero watcher.
type watcher struct {
	// elapse lets time pass for a client, in the state that the previous event left. It runs before
	// each of the client's events, and for all clients before a fault fires and at the end.
	elapse func(*client)
	// observe sees each event once it has taken effect. The moment is reused afterwards.
	observe func(*moment)
	// settle sees a lock's marks, in order, once no later event can move them.
	settle func(*lock, []mark)
	// finish runs after the last event.
	finish func()

	exercised bool
}

// unjudgeable is the watcher of a guarantee that is promised, but that this history cannot show.
var unjudgeable = watcher{finish: func() {}}

func (w watcher) idle() bool {
	return w.elapse == nil && w.observe == nil && w.settle == nil && w.finish == nil
}

// judge is a guarantee's view of the trial: the state so far, and a way to report under its name.
type judge struct {
	*trial
	guarantee string
	index     int // in the table
}

// table keeps a guarantee's own state for each lock or client.
type table[K comparable, V any] map[K]*V

func (t table[K, V]) of(key K) *V {
	if t[key] == nil {
		t[key] = new(V)
	}
	return t[key]
}
