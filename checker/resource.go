package checker

import "github.com/lockpick/lockpick/history"

// resource is the counter that a lock guards.
type resource struct {
	value  int64
	known  bool    // it has been read or written
	writer *client // of the value
}

func (t *trial) resourceEvent(m *moment) {
	r := &m.lock.resource
	value, whole := m.Value.Int()
	switch {
	case m.F == history.Write && m.Type == history.Fail:
		t.counts.FencedWrites++
		m.client.write(t.now, entry{text: "write refused as stale", token: m.Token})
	case m.Type != history.OK || !whole:
	case m.F == history.Read:
		if !r.known {
			r.value, r.known = value, true
		}
		m.client.write(t.now, entry{text: "reads", detail: string(m.Value)})
	default:
		if value != r.value+1 {
			t.counts.LostUpdates++
			m.overwritten = new(*r)
		}
		*r = resource{value: value, known: true, writer: m.client}
		m.client.write(t.now, entry{text: "writes", detail: string(m.Value)})
	}
}
