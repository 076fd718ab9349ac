package checker

import (
	"cmp"
	"path"
	"slices"

	"github.com/lockpick/lockpick/history"
)

// breach is one instance of a broken guarantee.
type breach struct {
	at     instant
	lock   *lock
	client *client // who broke it
	call   *call   // and in which call
	// root, if set, is the call that explains it, whatever a fault found the client doing.
	root *call
	// parties are those whose own faults explain it better than a later one on someone else.
	parties []*client
	// suspect marks a breach that a slow machine or unplanned trouble could also explain.
	suspect bool
	// unless names a guarantee that explains this breach if it broke on the same lock.
	unless string
	// mechanism is how it came about. A breach that follows from one of certain other guarantees, if that
	// broke on the same lock, takes that one's.
	mechanism string
	follows   []string
	// tell is called only for the first breach of its kind: a broken lock can breach a million times.
	tell func() telling
}

// breach starts a breach that the event's client commits now.
func (t *trial) breach(m *moment, suspect bool, tell func() telling) breach {
	b := breach{at: t.now, lock: m.lock, client: m.client, suspect: suspect, tell: tell}
	if m.client != nil {
		b.call = m.client.call
	}
	return b
}

// breach starts a breach that the mark's hold commits.
func (m mark) breach(suspect bool, tell func() telling) breach {
	h := m.hold
	return breach{at: m.at, lock: h.lock, client: h.client, call: h.call, suspect: suspect, tell: tell}
}

// finding is the breaches of one kind.
type finding struct {
	Violation
	at      instant
	cause   *cause
	suspect bool
	unless  site

	lock      *lock
	mechanism string
	follows   []string
}

// site is a guarantee on one lock.
type site struct {
	guarantee string
	lock      *lock
}

// kind tells apart the breaches that may end up in different entries of the report.
type kind struct {
	guarantee string
	suspect   bool
	unless    site
	mechanism string
	id        string
	open      *call // stands in for the id while the call's outcome is not known
}

func (f *finding) kind() kind {
	k := kind{guarantee: f.Guarantee, suspect: f.suspect, unless: f.unless, mechanism: f.mechanism}
	if f.cause.open() {
		k.open = f.cause.call
	} else {
		k.id = f.cause.id()
	}
	return k
}

// absorb counts another finding in, and keeps the better story: a certain one, then the earlier.
func (f *finding) absorb(o *finding) {
	count, former := f.Count+o.Count, f.FormerIDs
	for _, id := range o.FormerIDs {
		former = appendNew(former, id)
	}
	if f.suspect && !o.suspect || f.suspect == o.suspect && o.at.before(f.at) {
		*f = *o
	}
	f.Count, f.FormerIDs = count, former
}

// findings gathers breaches in memory that does not grow with their number.
type findings struct {
	list    []*finding
	byKind  map[kind]*finding
	broken  map[site]string // the mechanism of the first breach
	grouped int             // the length of the list when it was last regrouped
}

func (j judge) report(b breach) {
	all := &j.findings
	if all.byKind == nil {
		all.byKind, all.broken = map[kind]*finding{}, map[site]string{}
	}
	// Only a timed history has a breach that another explains, and any other may have a million locks.
	if at := (site{j.guarantee, b.lock}); j.timed() && !all.broke(at) {
		all.broken[at] = b.mechanism
	}

	f := &finding{at: b.at, cause: blame(&b), suspect: b.suspect, lock: b.lock}
	if j.terms.Witnessed {
		f.mechanism, f.follows = b.mechanism, b.follows
	}
	if b.root != nil {
		f.cause = &cause{fault: f.cause.fault, call: b.root, diary: f.cause.diary}
	}
	f.Guarantee, f.Time, f.Count = j.guarantee, b.at.time, 1
	if b.unless != "" {
		f.unless = site{b.unless, b.lock}
	}
	same := all.byKind[f.kind()]
	if same == nil || f.at.before(same.at) {
		told := b.tell()
		f.Message, f.Story = told.message+f.cause.phrase(), j.story(&b, f.cause, told)
	}
	if same != nil {
		same.absorb(f)
		return
	}
	all.byKind[f.kind()] = f
	all.list = append(all.list, f)
	if len(all.list) > 2*all.grouped+16 {
		all.list, all.byKind = group(all.list, (*finding).kind)
		all.grouped = len(all.list)
	}
}

// group merges the findings that have the same key.
func group[K comparable](list []*finding, key func(*finding) K) (merged []*finding, byKey map[K]*finding) {
	byKey = map[K]*finding{}
	for _, f := range list {
		if same := byKey[key(f)]; same != nil {
			same.absorb(f)
		} else {
			byKey[key(f)] = f
			merged = append(merged, f)
		}
	}
	return merged, byKey
}

func (all *findings) broke(at site) bool {
	_, broke := all.broken[at]
	return broke
}

// distinct returns one finding for each ID and guarantee, earliest first.
func (all *findings) distinct(terms history.Header) []*finding {
	var list []*finding
	for _, f := range all.list {
		if all.broke(f.unless) {
			continue
		}
		named := *f
		named.ID = path.Join(terms.Recipe, f.Guarantee, f.cause.id())
		if terms.Witnessed {
			mechanism := f.mechanism
			for _, guarantee := range f.follows {
				mechanism = cmp.Or(all.broken[site{guarantee, f.lock}], mechanism)
			}
			named.ID, named.FormerIDs = path.Join(terms.Recipe, mechanism), []string{named.ID}
		}
		list = append(list, &named)
	}
	list, _ = group(list, func(f *finding) string { return f.ID + " " + f.Guarantee })
	slices.SortStableFunc(list, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.at.pos, b.at.pos), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Guarantee, b.Guarantee))
	})
	return list
}
