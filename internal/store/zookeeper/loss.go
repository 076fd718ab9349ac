package zookeeper

import (
	"sync"

	"github.com/lockpick/lockpick/internal/network"
)

// ledger keeps the highest zxid of each epoch that a client has been shown, to tell when the ensemble
// takes one back. ZooKeeper 3.8.0 can: a follower that loses its leader in the middle of a sync may win
// the next election without the writes that it was being sent (ZOOKEEPER-4643). No recipe survives that.
type ledger struct {
	mu    sync.Mutex
	shown map[int64]int64
}

func (l *ledger) show(zxid int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.shown == nil {
		l.shown = map[int64]int64{}
	}
	l.shown[zxid>>32] = max(l.shown[zxid>>32], zxid)
}

// void is for a wipe, after which a loss is the scenario's own doing.
func (l *ledger) void() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.shown)
}

func (l *ledger) shownPast(zxid int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.shown[zxid>>32] > zxid
}

// syncing is the codec of a follower's link to its leader. The leader sends its epoch, and then how
// the follower is to catch up.
type syncing struct {
	ledger *ledger
	lost   func()
	start  reader
}

func (s *syncing) Next(dir network.Direction, data []byte) (*network.Message, int) {
	const epochPacket, head, truncate = 24, 4 + 8, 14
	if missing := epochPacket + head - len(s.start); dir == network.Down && missing > 0 {
		if s.start = append(s.start, data[:min(missing, len(data))]...); len(data) >= missing {
			if r := s.start[epochPacket:]; r.int32() == truncate && s.ledger.shownPast(r.int64()) {
				s.lost()
			}
		}
	}
	return network.Raw{}.Next(dir, data)
}
