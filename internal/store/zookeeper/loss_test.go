package zookeeper

import (
	"slices"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/storetest"
)

func TestOnlyDroppingWhatAClientSawIsALoss(t *testing.T) {
	const leaderInfo, diff, truncate, snapshot, shown = int32(17), int32(13), int32(14), int32(15), int64(0xb00000c45)
	for _, c := range []struct {
		epoch       int64 // of the leader
		how         int32
		to, next    int64
		wiped, lost bool
	}{
		{0xc, truncate, shown - 1, 0xc00000000, false, true},
		{0xc, diff, shown - 1, shown - 9, false, true},
		{0xc, snapshot, shown - 1, 0, false, true},
		{0xc, truncate, shown - 1, 0xc00000000, true, false},
		{0xc, truncate, shown, 0xc00000000, false, false},
		{0xc, diff, 0xc00000001, shown - 9, false, false},
		{0xb, truncate, shown - 1, shown, false, false}, // It sends the rest again.
		{0xe, truncate, 0x900000009, 0xe00000000, false, true},
		{0xe, diff, 0x900000009, 0x900000001, false, true},
		{0xe, truncate, 0x900000009, 0xb00000001, false, false}, // Only the follower's own epoch goes.
	} {
		for _, shownFirst := range []bool{true, false} {
			lost := false
			book := newLedger(func() { lost = true })
			steps := []func(){
				func() { book.show(shown) },
				func() {
					if c.wiped {
						book.void()
					}
				},
				func() {
					codec := &syncing{ledger: book, began: func() {}}
					for piece := range slices.Chunk(framed(leaderInfo, c.epoch<<32, []byte{0, 1, 0, 0}, int32(-1), c.how, c.to, int32(-1), int32(-1), int32(2), c.next)[4:], 7) {
						if m, n := codec.Next(network.Down, piece); n != len(piece) || !slices.Equal(m.Data, piece) {
							t.Fatalf("%x was not passed on", piece)
						}
					}
				},
			}
			if !shownFirst {
				slices.Reverse(steps)
			}
			for _, step := range steps {
				step()
			}
			if lost != c.lost {
				t.Errorf("%+v, shown first %t: lost is %t", c, shownFirst, lost)
			}
		}
	}
}

func TestRealServersThatLoseWritesAreNoticed(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	c, err := Store.Open(t.Context(), store.Spec{Topology: Store.Topologies[0]})
	must(err)
	defer func() { must(c.Close()) }()
	write := func(server int) {
		conn := connectTo(t, storetest.Line(t, c, "/w").Addrs[server:server+1], time.Minute)
		defer conn.Close()
		for range 20 {
			_, err := conn.Create("/w", nil, zk.FlagSequence, zk.WorldACL(zk.PermAll))
			must(err)
		}
	}
	leader := func() int {
		roles, err := c.Led(t.Context())
		must(err)
		return slices.Index(roles, store.Leader)
	}

	first := leader()
	write(first)
	upheavals := c.Upheavals.Load()
	c.Processes[first].Kill()
	leader()
	if c.Upheavals.Load() == upheavals {
		t.Error("the change of leader went unnoticed")
	}
	must(c.Processes[first].Start())
	if must(c.Ready(t.Context())); c.Losses.Load() > 0 {
		t.Fatal("a failover is taken for a loss")
	}

	// One follower misses some writes, and then only it has any data.
	last := leader()
	behind := (last + 1) % len(c.Processes)
	write(behind)
	c.Processes[behind].Kill()
	write(last)
	for _, p := range c.Processes {
		p.Kill()
	}
	must(c.Processes[last].Empty("data/version-2"))
	must(c.Processes[last].Start())
	must(c.Processes[behind].Start())
	if leader(); c.Losses.Load() == 0 {
		t.Error("the loss went unnoticed")
	}
}
