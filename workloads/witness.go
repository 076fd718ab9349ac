package workloads

import (
	"fmt"
	"sync"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
)

// testimony puts what the store's witness sees of one resource into the history.
type testimony struct {
	group    *Group
	resource *resource
	strayed  sync.Once
}

func (t *testimony) Changed(change store.Change) {
	e := history.Event{
		Process: history.Runner, Type: history.Info, F: history.Change, Key: t.resource.key, Server: change.Server,
		Entry: change.Entry, Effect: change.Effect, Op: change.Op, Script: change.Script, Term: change.Term,
	}
	if c := t.group.clientOn(change.By); c != nil {
		e.Process, e.Sent = c.Process, t.group.Clock(change.Sent)
	}
	if g := t.group; change.Term > 0 {
		g.term.Store(int64(history.NearerTerm(g.Lease, time.Duration(g.term.Load()), change.Term)))
	}
	t.group.Record(e) // even for a client that has crashed: its requests may still arrive
}

func (t *testimony) Missed(why string) {
	t.group.Record(history.Event{Process: history.Runner, Type: history.Info, F: history.Gap, Key: t.resource.key, Text: why})
}

func (t *testimony) Strayed(_ *network.Link, entry string) {
	// An earlier trial's client may clean up after its close, through a proxy that has been lent anew.
	if t.group.Cluster.OfAnother(entry, t.resource.path) {
		return
	}
	t.strayed.Do(func() {
		t.group.observe(history.Misused, fmt.Sprintf(
			"the lock wrote to %s, which is outside its Resource (%s), so it cannot be judged: "+
				"nodes must be at or under the resource that a client is opened with, and keys must contain it",
			history.Abridge(entry), t.resource.path))
	})
}

// grantedLease is the lease, or the longer time to live that the library has made of it.
func (g *Group) grantedLease() time.Duration {
	return history.GrantedLease(g.Lease, time.Duration(g.term.Load()), g.Bound)
}

// clientOn returns the client whose link it is, or nil.
func (g *Group) clientOn(link *network.Link) *Client {
	found, _ := g.byLink.Load(link)
	c, _ := found.(*Client)
	return c
}

// observe records something about the run as a whole.
func (g *Group) observe(f, text string) {
	g.Record(history.Event{Process: history.Runner, Type: history.Info, F: f, Text: text})
}
