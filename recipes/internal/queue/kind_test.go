package queue

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"testing"

	"pgregory.net/rapid"
)

func TestAheadIsTheNearestEarlierRival(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kinds := rapid.SliceOfN(rapid.SampledFrom([]Kind{Read, Write}), 1, 20).Draw(t, "kinds")
		first := rapid.IntRange(0, math.MaxInt32-len(kinds)).Draw(t, "first")
		names := make([]string, len(kinds))
		for i, kind := range kinds {
			names[i] = fmt.Sprintf("%s%s%010d", newID(), kind.Marker, first+i)
		}
		foreign := rapid.SliceOf(rapid.StringMatching(`(_c_|lock-|leases|[0-9]){0,12}`)).Draw(t, "foreign")
		listing := rapid.Permutation(append(foreign, names...)).Draw(t, "listing")

		for i, kind := range kinds {
			want := ""
			for j := range i {
				if !kind.shared() || !kinds[j].shared() {
					want = names[j]
				}
			}
			if got := kind.Ahead(listing, int64(first+i)); got != want {
				t.Fatalf("%s waits for %q, want %q", names[i], got, want)
			}
		}
	})
}

func TestNumbersFromTheOverflowOnAreNoPlace(t *testing.T) {
	for _, n := range []int32{math.MaxInt32, math.MinInt32, -2e9, -1e9, -1} {
		name := fmt.Sprintf("%slock-%010d", newID(), n)
		if err := (&Ticket{Kind: Lock}).adopt(name); !errors.Is(err, ErrExhausted) {
			t.Errorf("adopting %s: %v, want ErrExhausted", name, err)
		}
		if ahead := Lock.Ahead([]string{name}, math.MaxInt32-1); ahead != "" {
			t.Errorf("the last good place waits for %s", ahead)
		}
	}
}

func TestIDsLookLikeCurators(t *testing.T) {
	if id := newID(); !regexp.MustCompile(`^_c_[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}-$`).MatchString(id) {
		t.Errorf("id is %q", id)
	}
}
