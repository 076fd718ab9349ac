package zookeeper

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/storetest"
)

var anyone = zk.WorldACL(zk.PermAll)

// testimony is a listener that keeps what it is told as lines, with R for the resource.
type testimony struct {
	resource string

	mu    sync.Mutex
	names map[*network.Link]string
	lines []string
}

func (l *testimony) add(by *network.Link, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, strings.TrimSpace(l.names[by]+" "+strings.ReplaceAll(text, l.resource, "R")))
}

func (l *testimony) Changed(c store.Change) {
	text := fmt.Sprintf("%s %s: %s", c.Op, c.Entry, c.Effect)
	if c.Term > 0 {
		text += " for " + c.Term.String()
	}
	if c.Sent.IsZero() != (c.By == nil) {
		text += " at the wrong time"
	}
	l.add(c.By, text)
}

func (l *testimony) Missed(why string)                      { l.add(nil, "missed: "+why) }
func (l *testimony) Strayed(by *network.Link, entry string) { l.add(by, "strayed to "+entry) }

// want checks what has been told since it was last called.
func (l *testimony) want(t *testing.T, want ...string) {
	t.Helper()
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Equal(l.lines, want) {
		t.Errorf("the witness told\n%q, want\n%q", l.lines, want)
	}
	l.lines = nil
}

// watched is a resource that exists, and what the witness tells of it.
type watched struct {
	*testimony
	cluster *store.Cluster
}

func watchResource(t *testing.T) watched {
	t.Helper()
	c := storetest.Cluster(t, Store)
	told := &testimony{resource: c.Resource(), names: map[*network.Link]string{}}
	succeed(t, c.Create(t.Context(), told.resource))
	c.Servers.(store.Witness).Watch(told.resource, told)
	return watched{told, c}
}

func (w watched) client(t *testing.T, name string, lease time.Duration) (*store.Line, *zk.Conn) {
	t.Helper()
	line := storetest.Line(t, w.cluster, w.resource)
	w.mu.Lock()
	w.names[line.Link] = name
	w.mu.Unlock()
	return line, connectTo(t, line.Addrs, lease)
}

func (w watched) create(t *testing.T, conn *zk.Conn, suffix string, flags int32) {
	t.Helper()
	_, err := conn.Create(w.resource+suffix, nil, flags, anyone)
	succeed(t, err)
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, reached func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !reached(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting for " + what)
		}
	}
}

func TestWitnessTellsOnlyWhatChanged(t *testing.T) {
	w := watchResource(t)
	_, a := w.client(t, "a", time.Minute)
	_, b := w.client(t, "b", time.Minute)
	first := w.resource + "/n-0000000000"

	// The outcomes are checked in what the witness tells.
	w.create(t, a, "/n-", zk.FlagEphemeralSequential)
	_, _ = b.Create(first, nil, zk.FlagEphemeral, anyone)
	_, _ = a.Set(first, nil, -1)
	_, _ = b.Set(first, nil, -1)
	_ = b.Delete(first, 7)
	_ = b.Delete(first, -1)
	_ = a.Delete(first, -1)
	w.want(t, "a create R/n-0000000000: added", "a setData R/n-0000000000: renewed",
		"b setData R/n-0000000000: replaced", "b delete R/n-0000000000: deleted")

	_, _ = a.Multi(&zk.CreateRequest{Path: w.resource + "/x", Acl: anyone}, &zk.DeleteRequest{Path: first, Version: -1})
	_, _ = a.Multi(
		&zk.CheckVersionRequest{Path: w.resource, Version: -1},
		&zk.CreateRequest{Path: w.resource + "/x", Acl: anyone},
		&zk.SetDataRequest{Path: w.resource, Version: -1},
		&zk.CreateRequest{Path: w.resource + "/x/", Acl: anyone, Flags: zk.FlagEphemeralSequential},
		&zk.CreateRequest{Path: w.resource + "/y", Acl: anyone, Flags: zk.FlagEphemeral},
		&zk.DeleteRequest{Path: w.resource + "/y", Version: -1})
	w.want(t, "a create R/x: added", "a setData R: replaced", "a create R/x/0000000000: added", "a create R/y: added", "a delete R/y: deleted")

	w.create(t, b, "-beside", zk.FlagEphemeral)
	_, _ = b.Set("/", nil, -1)
	w.want(t, "b strayed to R-beside")

	a.Close()
	w.want(t, "a close R/x/0000000000: deleted")

	succeed(t, w.cluster.Remove(t.Context(), w.resource))
	w.create(t, b, "", zk.FlagEphemeral)
	w.want(t)
}

func TestWitnessCountsAReplyThatIsDropped(t *testing.T) {
	w := watchResource(t)
	line, a := w.client(t, "a", time.Minute)
	line.Intercept(func(m *network.Message) bool {
		if m.Kind == network.Reply && m.Name == create {
			m.Conn.Cut()
		}
		return false
	})
	if _, err := a.Create(w.resource+"/n", nil, zk.FlagEphemeral, anyone); err == nil {
		t.Fatal("the reply arrived")
	}
	succeed(t, line.Expire(t.Context(), nil))
	w.want(t, "a create R/n: added", "expired R/n: expired")
}

func TestCloseThatNeverArrivesDeletesNothing(t *testing.T) {
	w := watchResource(t)
	line, a := w.client(t, "a", time.Minute)
	w.create(t, a, "/n", zk.FlagEphemeral)
	line.Stall()
	a.Close()
	line.Close()
	eventually(t, "the connection to end", func() bool { return len(line.Conns()) == 0 })
	w.cluster.Servers.(store.Witness).CatchUp(t.Context(), w.resource)
	w.want(t, "a create R/n: added")
}

func TestWriteThatIsNeverAnsweredIsAGap(t *testing.T) {
	w := watchResource(t)
	line, a := w.client(t, "a", time.Minute)
	w.create(t, a, "/n", zk.FlagEphemeral)
	first := line.Conns()[0]
	line.Observe(func(m *network.Message) {
		if m.Name == deleteNode {
			m.Conn.Cut()
			time.Sleep(200 * time.Millisecond) // The way back closes before the request goes on.
		}
	})
	if a.Delete(w.resource+"/n", -1) == nil {
		t.Fatal("the reply arrived")
	}
	eventually(t, "the connection to end", func() bool { return !slices.Contains(line.Conns(), first) })
	w.cluster.Servers.(store.Witness).CatchUp(t.Context(), w.resource)
	w.want(t, "a create R/n: added", "missed: a connection ended before the reply to delete R/n")
}

func TestSessionThatRunsOutLosesOnlyItsOwnNodes(t *testing.T) {
	w := watchResource(t)
	line, a := w.client(t, "a", time.Second)
	_, b := w.client(t, "b", time.Minute)
	w.create(t, a, "/lock", zk.FlagEphemeral)
	w.create(t, a, "/other", zk.FlagEphemeral)
	heal := line.Stall()
	eventually(t, "the lock", func() bool {
		_, err := b.Create(w.resource+"/lock", nil, zk.FlagEphemeral, anyone)
		return err == nil
	})
	heal()
	eventually(t, "a new session", func() bool { return line.Number() == 2 })
	w.want(t, "a create R/lock: added", "a create R/other: added",
		"expired R/lock: expired", "b create R/lock: added", "expired R/other: expired")
}

func TestRepliesThatOvertakeEachOtherLeaveTheRightOwner(t *testing.T) {
	w := watchResource(t)
	a, connA := w.client(t, "a", time.Minute)
	b, connB := w.client(t, "b", time.Minute)
	eventually(t, "both sessions", func() bool { return connA.SessionID() != 0 && connB.SessionID() != 0 })
	lock := w.resource + "/lock"
	watching := &watch{resource: w.resource, tree: newTree(w)}
	send := func(line *store.Line, op string) (answer func(zxid int64)) {
		q := &write{by: line.Link, conn: line.Conns()[0], sent: time.Now(), edits: []edit{{op: op, path: lock}}, delivered: true}
		watching.asked(q)
		return func(zxid int64) { watching.answered(q, outcome{result: network.OK, zxid: zxid}) }
	}

	send(a, create)(1)
	release := send(a, deleteNode)
	send(b, create)(3)
	release(2)
	send(b, deleteNode)(4)
	w.want(t, "a create R/lock: added", "a delete R/lock: deleted", "b create R/lock: added", "b delete R/lock: deleted")

	acquire := send(a, create)
	send(b, deleteNode)(6)
	acquire(5)
	w.want(t, "b delete R/lock: deleted", "a create R/lock: added", "b delete R/lock: deleted")
}

func TestTTLNodeHasATermAndNoSession(t *testing.T) {
	w := watchResource(t)
	line, a := w.client(t, "a", time.Minute)
	long, short := w.resource+"/long", w.resource+"/short"
	_, err := a.CreateTTL(long, nil, zk.FlagTTL, anyone, time.Hour)
	succeed(t, err)
	_, err = a.Set(long, nil, -1)
	succeed(t, err)
	_, err = a.CreateContainer(w.resource+"/container", nil, zk.FlagContainer, anyone)
	succeed(t, err)
	if owned, err := line.Owns(t.Context()); err != nil || len(owned) > 0 {
		t.Errorf("its session owns %v, %v", owned, err)
	}
	w.want(t, "a create R/long: added for 1h0m0s", "a setData R/long: renewed for 1h0m0s", "a create R/container: added")

	_, err = a.CreateTTL(short, nil, zk.FlagTTL, anyone, 200*time.Millisecond)
	succeed(t, err)
	eventually(t, "the node to run out", func() bool {
		found, _, err := a.Exists(short)
		return err == nil && !found
	})
	_ = a.Delete(short, -1) // It fails, which shows the witness that the node has gone.
	a.Close()
	w.want(t, "a create R/short: added for 200ms", "expired R/short: expired")
}
