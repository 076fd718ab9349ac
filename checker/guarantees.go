package checker

// Guarantee is something that a recipe is held to.
type Guarantee struct {
	Name  string
	About string // one line, for listings
}

// guarantees is the table of them all. To add one, write a file like orphan.go and a line here.
var guarantees = []struct {
	name  string
	watch func(judge) watcher
	about string
}{
	{"exclusion", watchExclusion, "conflicting holds never overlap"},
	{"fencing", watchFencing, "tokens rise from holder to holder, and no update is lost"},
	{orphan, watchOrphan, "a client that has released leaves nothing in the store"},
	{"progress", watchProgress, "a free lock is granted, and every call returns"},
	{"notice", watchNotice, "a holder learns that its lock was taken by force"},
	{"fairness", watchFairness, "grants follow the order of the queue"},
	{"reentrancy", watchReentrancy, "a holder can acquire again, and holds until its last release"},
	{"ownership", watchOwnership, "only the holder can free a lock"},
	{"panic", watchPanic, "the library neither panics nor exits"},
	{"count", watchCount, "a counter is linearizable, and no call adds twice"},
	{"registry", watchRegistry, "live instances are listed, and dead ones are not"},
	{"freshness", watchFreshness, "a cache serves nothing older than a finished update"},
}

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
}

// judge is a guarantee's view of the trial: the state so far, and a way to report under its name.
type judge struct {
	*trial
	guarantee string
}

// table keeps a guarantee's own state for each lock or client.
type table[K comparable, V any] map[K]*V

func (t table[K, V]) of(key K) *V {
	if t[key] == nil {
		t[key] = new(V)
	}
	return t[key]
}
