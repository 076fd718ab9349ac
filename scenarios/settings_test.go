package scenarios

import (
	"reflect"
	"testing"
	"time"
)

func TestOver(t *testing.T) {
	base := Settings{time.Second, time.Minute, "single", map[string]string{"a": "1", "b": "1"}, 0}
	flags := Settings{Lease: 2 * time.Second, Set: map[string]string{"b": "2"}}
	want := Settings{2 * time.Second, time.Minute, "single", map[string]string{"a": "1", "b": "2"}, 0}
	if got := flags.Over(base); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if base.Set["b"] != "1" || len(flags.Set) != 1 {
		t.Error("Over changed its inputs")
	}
}

func TestValidate(t *testing.T) {
	for _, s := range []Settings{{}, {Lease: MinLease}, {Lease: MaxLease, Bound: MaxDuration}} {
		if err := s.Validate(); err != nil {
			t.Errorf("%+v: %v", s, err)
		}
	}
	for _, s := range []Settings{{Lease: MinLease - 1}, {Lease: MaxLease + 1}, {Bound: -1}, {Bound: MaxDuration + 1}} {
		if s.Validate() == nil {
			t.Errorf("%+v is accepted", s)
		}
	}
}
