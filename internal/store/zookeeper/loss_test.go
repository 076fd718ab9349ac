package zookeeper

import (
	"slices"
	"testing"

	"github.com/lockpick/lockpick/internal/network"
)

func TestOnlyTruncatingWhatAClientSawIsALoss(t *testing.T) {
	const leaderInfo, diff, truncate, shown = int32(17), int32(13), int32(14), int64(0x100000249)
	for _, c := range []struct {
		how         int32
		to          int64
		wiped, lost bool
	}{
		{truncate, shown - 1, false, true},
		{truncate, shown - 1, true, false},
		{truncate, shown, false, false},
		{truncate, 0x200000001, false, false},
		{diff, shown - 1, false, false},
	} {
		var book ledger
		if book.show(shown); c.wiped {
			book.void()
		}
		lost := false
		codec := &syncing{ledger: &book, lost: func() { lost = true }}
		for piece := range slices.Chunk(framed(leaderInfo, int64(3<<32), []byte{0, 1, 0, 0}, int32(-1), c.how, c.to, int32(-1), int32(-1))[4:], 7) {
			if m, n := codec.Next(network.Down, piece); n != len(piece) || !slices.Equal(m.Data, piece) {
				t.Fatalf("%x was not passed on", piece)
			}
		}
		if lost != c.lost {
			t.Errorf("%+v: lost is %v", c, lost)
		}
	}
}
