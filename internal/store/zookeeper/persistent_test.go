package zookeeper

import (
	"encoding/binary"
	"io"
	"net"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store/storetest"
)

// The client here writes its own requests, since go-zookeeper has no persistent watches.
func TestPersistentWatchMakesAWaiter(t *testing.T) {
	w := watchResource(t)
	_, other := w.client(t, "other", time.Minute)
	w.create(t, other, "/a", 0)
	w.create(t, other, "/a/b", 0)
	root, child, grandchild := []byte(w.resource), []byte(w.resource+"/a"), []byte(w.resource+"/a/b")

	line := storetest.Line(t, w.cluster, w.resource)
	replies := make(chan network.Meaning, 1)
	line.Observe(func(m *network.Message) {
		if m.Kind == network.Reply {
			replies <- m.Meaning
		}
	})
	conn, err := net.Dial("tcp", line.Addrs[0])
	succeed(t, err)
	defer conn.Close() //nolint:errcheck // The test is over.
	exchange := func(fields ...any) network.Meaning {
		_, err := conn.Write(framed(fields...))
		succeed(t, err)
		var size uint32
		succeed(t, binary.Read(conn, binary.BigEndian, &size))
		_, err = io.CopyN(io.Discard, conn, int64(size))
		succeed(t, err)
		return <-replies
	}
	exchange(int32(0), int64(0), int32(60000), int64(0), make([]byte, 16), false)

	const none, one, plain, recursive, anyType = int32(0), int32(1), int32(0), int32(1), int32(3)
	for i, c := range []struct {
		op    int32
		body  []any
		want  string
		waits bool
	}{
		{9, []any{root}, "sync " + w.resource + " -> ok", false},
		{8, []any{root, false}, "getChildren " + w.resource + " -> 1 in line", false},
		{106, []any{root, plain}, "addWatch " + w.resource + " -> watching", true},
		{8, []any{root, false}, "getChildren " + w.resource + " -> 1 in line", true},
		{3, []any{child, false}, "exists " + string(child) + " -> ok", true},
		{3, []any{grandchild, false}, "exists " + string(grandchild) + " -> ok", false},
		{6, []any{root}, "getACL " + w.resource + " -> ok", false},
		{18, []any{root, anyType}, "removeWatches " + w.resource + " -> ok", false},
		{4, []any{root, false}, "getData " + w.resource + " -> ok", false},
		{106, []any{root, recursive}, "addWatch " + w.resource + " -> watching", true},
		{4, []any{grandchild, false}, "getData " + string(grandchild) + " -> ok", true},
		{18, []any{root, anyType}, "removeWatches " + w.resource + " -> ok", false},
		{4, []any{grandchild, false}, "getData " + string(grandchild) + " -> ok", false},
		{105, []any{int64(0), none, none, none, none, one, root}, "setWatches -> ok", false},
		{4, []any{grandchild, false}, "getData " + string(grandchild) + " -> ok", true},
		{104, []any{root}, "getAllChildrenNumber " + w.resource + " -> ok", false},
	} {
		got := exchange(append([]any{int32(i + 1), c.op}, c.body...)...)
		if got.String() != c.want || got.Waits != c.waits {
			t.Errorf("reply %d is %q and waits is %t, want %q and %t", i+1, got, got.Waits, c.want, c.waits)
		}
	}
}
