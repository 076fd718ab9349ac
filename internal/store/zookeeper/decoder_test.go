package zookeeper

import (
	"bytes"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store/storetest"
)

func TestRealClientIsUnderstood(t *testing.T) {
	line := storetest.Line(t, storetest.Cluster(t, Store), "/d")
	var mu sync.Mutex
	var told []string
	var lease time.Duration
	var places []int64
	line.Observe(func(m *network.Message) {
		mu.Lock()
		defer mu.Unlock()
		if lease = max(lease, m.Lease); m.Dir == network.Down && !m.Routine {
			told = append(told, m.String())
		}
		if m.Place != 0 {
			places = append(places, m.Place)
		}
	})
	conn, acl := connectTo(t, line.Addrs, time.Hour), zk.WorldACL(zk.PermAll)
	// The outcomes are checked on the wire.
	_, _ = conn.Create("/d/n-", nil, zk.FlagEphemeralSequential, acl)
	_, _ = conn.Create("/d", []byte("data"), zk.FlagPersistent, acl)
	_, _ = conn.Create("/d/n-", nil, zk.FlagEphemeralSequential, acl)
	_, _ = conn.Multi(&zk.CheckVersionRequest{Path: "/d", Version: -1}, &zk.CreateRequest{Path: "/d/n-", Acl: acl, Flags: zk.FlagEphemeralSequential})
	_, _, _ = conn.Children("/d")
	_, _, _, _ = conn.GetW("/d/n-0000000000")
	_, _ = conn.Multi(&zk.CheckVersionRequest{Path: "/d", Version: -1})
	_, _ = conn.Multi(&zk.CheckVersionRequest{Path: "/d", Version: -1}, &zk.DeleteRequest{Path: "/d", Version: -1})
	_ = conn.Delete("/d/n-0000000000", -1)

	mu.Lock()
	defer mu.Unlock()
	want := []string{
		"connect -> new session", "create /d/n- -> noNode", "createPersistent /d -> ok", "create /d/n- -> n-0000000000",
		"create /d/n- -> ok", "getChildren /d -> 2 in line", "getData /d/n-0000000000 -> watching", "delete /d -> notEmpty",
		"is told: deleted /d/n-0000000000", "delete /d/n-0000000000 -> ok",
	}
	if !slices.Equal(told, want) {
		t.Errorf("the wire showed\n%q, want\n%q", told, want)
	}
	if lease != 10*time.Minute {
		t.Errorf("the lease is %s, want the servers' limit", lease)
	}
	if len(places) != 2 || places[0] >= places[1] {
		t.Errorf("the places in line are %v, want two that rise", places)
	}
}

func TestReplyToAPingIsTimed(t *testing.T) {
	line := storetest.Line(t, storetest.Cluster(t, Store), "/p")
	took := make(chan time.Duration, 100)
	defer line.Observe(func(m *network.Message) {
		if m.Ping && m.Kind == network.Reply {
			took <- m.Took
		}
	})()
	connectTo(t, line.Addrs, time.Second)
	if got := <-took; got <= 0 {
		t.Errorf("it took %s", got)
	}
}

func TestClientThatTracksTheEnsembleLearnsItsOwnProxies(t *testing.T) {
	line := storetest.Line(t, storetest.Cluster(t, Store), "/c")
	config, stat, err := connectTo(t, line.Addrs, time.Minute).Get(configNode)
	if err != nil || int(stat.DataLength) != len(config) {
		t.Fatalf("%q, %+v, %v", config, stat, err)
	}
	var learnt []string
	for _, match := range regexp.MustCompile(`;(\S+)`).FindAllSubmatch(config, -1) {
		learnt = append(learnt, string(match[1]))
	}
	if !slices.Equal(learnt, line.Addrs) {
		t.Errorf("it learns %v, want %v", learnt, line.Addrs)
	}
}

// Whatever the bytes, the decoder passes them on unchanged and does not panic.
func FuzzDecoder(f *testing.F) {
	greeting := framed(int32(0), int64(0), int32(1000), int64(0), make([]byte, 16))
	welcome := framed(int32(0), int32(1000), int64(7), make([]byte, 16))
	f.Add(slices.Concat(greeting, framed(int32(1), int32(1), []byte("/a"), int32(-1), int32(1<<30))), slices.Concat(welcome, framed(int32(1), int64(9), int32(0))))
	f.Add(slices.Concat(greeting, framed(int32(1), int32(14), int32(13), false)), slices.Concat(welcome, framed(int32(1), int64(9), int32(0), int32(-1))))
	f.Add([]byte{0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff}, []byte{0, 0, 0, 1, 1, 0, 0, 0, 0})
	f.Fuzz(func(t *testing.T, up, down []byte) {
		s := &session{witness: new(witness), link: new(network.Link), resource: "/a"}
		s.witness.Watch(s.resource, new(testimony))
		d := &decoder{session: s, ledger: newLedger(func() {})}
		for dir, data := range [][]byte{up, down} {
			for m, n := d.Next(network.Direction(dir), data); n > 0; m, n = d.Next(network.Direction(dir), data) {
				if m != nil && m.Subject != configNode && !bytes.Equal(m.Data, data[:n]) {
					t.Fatalf("%x became %x", data[:n], m.Data)
				}
				data = data[n:]
			}
		}
		new(hello).Next(network.Up, up)
	})
}
