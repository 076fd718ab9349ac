package zookeeper

import (
	"sync"

	"github.com/lockpick/lockpick/internal/network"
)

// ledger tells when the ensemble takes back a write that a client has been shown. ZooKeeper 3.8.0 can:
// followers that lose their leader in the middle of a sync may elect one of themselves without the
// writes that they were being sent (as in ZOOKEEPER-4643). No recipe survives that.
type ledger struct {
	lost func()

	mu sync.Mutex
	// By epoch: the highest zxid that a client has been shown, and the last that a later leader has kept.
	// A deposed leader may show a write after its successor has dropped it.
	shown, kept map[int64]int64
}

func newLedger(lost func()) *ledger {
	return &ledger{lost: lost, shown: map[int64]int64{}, kept: map[int64]int64{}}
}

func epochOf(zxid int64) int64 { return zxid >> 32 }

func (l *ledger) show(zxid int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if epoch := epochOf(zxid); zxid > l.shown[epoch] {
		l.shown[epoch] = zxid
		l.balance(epoch)
	}
}

// skip notes that a leader's log has nothing between a zxid and a later epoch.
func (l *ledger) skip(last, resumes int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for epoch := epochOf(last); epoch < resumes; epoch++ {
		l.kept[epoch] = max(last, epoch<<32) // An epoch's first zxid is no write.
		l.balance(epoch)
	}
}

func (l *ledger) balance(epoch int64) {
	if last, ended := l.kept[epoch]; ended && l.shown[epoch] > last {
		l.lost()
	}
}

// void is for a wipe, after which a loss is the scenario's own doing.
func (l *ledger) void() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.shown)
	clear(l.kept)
}

// syncing is the codec of a follower's link to its leader. The leader sends its epoch, and then how the
// follower is to catch up, with a zxid. For a diff or a snapshot, that is the end of its log. A truncation
// may be to the middle of it, and the next packet tells where it goes on.
type syncing struct {
	ledger *ledger
	began  func() // called once: a sync shows that the leader has changed, or had dropped the follower
	start  reader
}

func (s *syncing) Next(dir network.Direction, data []byte) (*network.Message, int) {
	const epochPacket, syncPacket, kind, zxid = 24, 20, 4, 8
	const diff, truncate, snapshot = 13, 14, 15
	if missing := epochPacket + syncPacket + kind + zxid - len(s.start); dir == network.Down && missing > 0 {
		if s.start = append(s.start, data[:min(missing, len(data))]...); len(data) >= missing {
			s.began()
			leader, sync, next := s.start[kind:], s.start[epochPacket:], s.start[epochPacket+syncPacket+kind:]
			switch epoch := epochOf(leader.int64()); sync.int32() {
			case diff, snapshot:
				s.ledger.skip(sync.int64(), epoch)
			case truncate:
				s.ledger.skip(sync.int64(), min(epoch, epochOf(next.int64())))
			}
		}
	}
	return network.Raw{}.Next(dir, data)
}
