package nemesis

import (
	"context"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/scenarios"
)

// landing is the head start that a late request gets. No reply tells when it has taken effect,
// since its client has hung up.
const landing = 30 * time.Millisecond

var delay = Fault{
	Name:  "delay",
	About: "one message is held back, with all behind it, and delivered later, even after its client has hung up",
	Shape: scenarios.Shape{Client: true, Message: true, Lasts: true},
	start: func(_ context.Context, t *target) (heal, error) {
		t.fire("%s is held back", t.what())
		late, line := t.message, t.client.Line
		deliver := line.Hold(func(m *network.Message) bool { return m == late })
		if late.Dir == network.Down || late.Handshake {
			return undoing(deliver), nil
		}
		// A server ignores the old connection once the session has resumed on a new one.
		resume := line.Hold(func(m *network.Message) bool { return m.Resumes || m.EOF && m.Conn == late.Conn })
		return undoing(deliver, func() {
			if late.Conn.HungUp() {
				time.Sleep(landing)
			}
		}, resume), nil
	},
}
