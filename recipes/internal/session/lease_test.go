package session

import (
	"encoding/binary"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const opPing = 11

func at(ms int) time.Time { return time.Unix(1e6, 0).Add(time.Duration(ms) * time.Millisecond) }

func exchange(l *lease, op int32, sent, answered int) {
	l.sent(1, op, at(sent))
	l.answered(1, func(op int32) bool { return op != opPing }, at(answered))
}

func TestOnlyLaterCommitsMoveTheDeadline(t *testing.T) {
	var l lease
	want := func(deadline time.Time, why string) {
		t.Helper()
		if got := l.read().deadline; !got.Equal(deadline) {
			t.Fatalf("%s: deadline is %v, want %v", why, got, deadline)
		}
	}
	l.connected(at(0), time.Second)
	want(time.Time{}, "a deposed leader can accept a handshake")
	exchange(&l, opCreate, 5, 10)
	want(at(900), "a commit proves the handshake")
	exchange(&l, opPing, 300, 310)
	exchange(&l, opPing, 600, 610)
	want(at(900), "pings prove nothing")
	exchange(&l, opMulti, 700, 710)
	want(at(1200), "a commit proves only the ping that was due")
	l.connected(at(800), 100*time.Millisecond)
	want(at(890), "a shorter timeout applies at once")
}

// The model is a follower that reports touches to the leader every half tick, and may be cut off
// after any exchange, losing those that it has not reported.
func TestDeadlineNeverPassesTheLeadersTimer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const timeout = 1000
		period := rapid.IntRange(1, timeout/4).Draw(t, "half a tick")
		var (
			l        lease
			now      int
			received []int // when the follower got each request
			greeted  int
		)
		l.connected(at(0), timeout*time.Millisecond)
		for range rapid.IntRange(1, 60).Draw(t, "exchanges") {
			sent := now + rapid.IntRange(0, 400).Draw(t, "idle")
			arrived := sent + rapid.IntRange(0, 100).Draw(t, "up")
			now = arrived + rapid.IntRange(0, 100).Draw(t, "down")
			op := rapid.SampledFrom([]int32{opPing, opMulti, 0}).Draw(t, "op")
			if op == 0 {
				received, greeted = nil, arrived
				l.connected(at(sent), timeout*time.Millisecond)
				continue
			}
			before := l.read().deadline
			exchange(&l, op, sent, now)
			received = append(received, arrived)
			deadline := l.read().deadline
			if deadline.Equal(before) {
				continue
			}
			touched := greeted
			for _, r := range received {
				if report := (r/period + 1) * period; op == opMulti && report <= arrived {
					touched = max(touched, report)
				}
			}
			if op == opPing || !deadline.Before(at(touched+timeout)) {
				t.Fatalf("deadline %v, but the leader last heard at %d ms", deadline.Sub(at(0)), touched)
			}
		}
	})
}

func TestTouchesDoNotPileUp(t *testing.T) {
	var l lease
	l.connected(at(0), time.Second)
	for ms := range 10_000 {
		exchange(&l, opPing, ms, ms)
	}
	if len(l.touches) > 32 || len(l.pending) > 0 {
		t.Errorf("%d touches and %d requests are kept", len(l.touches), len(l.pending))
	}
}

func TestFailedWritesAreNoCommits(t *testing.T) {
	reply := func(err int32, body ...int32) []byte {
		b, _ := binary.Append(nil, binary.BigEndian, append([]int32{1, 0, 7, err}, body...))
		return b
	}
	for name, c := range map[string]struct {
		op    int32
		reply []byte
		want  bool
	}{
		"delete":         {opDelete, reply(0), true},
		"expired delete": {opDelete, reply(-112), false},
		"check":          {opMulti, reply(0, 13), true},
		"failed check":   {opMulti, reply(0, -1), false},
		"ping":           {opPing, reply(0), false},
	} {
		if got := committed(c.op, c.reply); got != c.want {
			t.Errorf("%s: committed is %v", name, got)
		}
	}
}
