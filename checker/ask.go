package checker

import (
	"errors"
	"slices"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// maxAsks bounds what is kept for a client that is checked again and again but never answers.
const maxAsks = 16

// ask is a check that awaits its answer.
type ask struct {
	use
	at   instant
	hold *hold // nil if the answer can say nothing about a hold
}

func (a *ask) detach() {
	if a.hold != nil {
		a.hold.asks--
		a.hold = nil
	}
}

// detachAsks disregards the checks of holds that are over. Once the client acquires anew, a late
// yes could be about the new hold.
func (c *client) detachAsks() {
	for i := range c.asks {
		if a := &c.asks[i]; a.hold != nil && a.hold.dropped {
			a.detach()
		}
	}
}

func (t *trial) checkEvent(m *moment) error {
	switch {
	case m.client.crashed:
		return nil
	case m.Type == history.Invoke:
		t.ask(m.use())
		return nil
	}
	return t.answer(m)
}

func (t *trial) ask(u use) {
	c, h := u.client, u.client.holding(u.lock, u.mode)
	if h != nil && (h.lost || h.depth == 0) {
		h = nil
	}
	// An old check that was never answered must not take the answers meant for this hold.
	c.abandoned += len(c.asks)
	c.asks = slices.DeleteFunc(c.asks, func(a ask) bool { return h != nil && a.use == u && a.hold == nil })
	c.abandoned -= len(c.asks)
	if len(c.asks) == maxAsks {
		c.abandoned++
		return
	}
	if h != nil {
		h.asks, h.asked = h.asks+1, t.now
	}
	c.asks = append(c.asks, ask{u, t.now, h})
}

// answer pairs an answer with the oldest check that it fits, which gives the shortest hold.
func (t *trial) answer(m *moment) error {
	c := m.client
	i := slices.IndexFunc(c.asks, func(a ask) bool { return a.use == m.use() })
	if i < 0 {
		i = slices.IndexFunc(c.asks, func(a ask) bool { return m.completes(a.use) })
	}
	if i < 0 {
		if c.abandoned == 0 {
			return errors.New("check returns, but was not invoked")
		}
		c.abandoned--
		return nil
	}
	asked, h := c.asks[i].at, c.asks[i].hold
	c.asks[i].detach()
	c.asks = slices.Delete(c.asks, i, i+1)

	switch {
	case h == nil || h.lost || m.Type != history.OK:
	case m.Value == history.True:
		m.meaning, m.hold = saidYes, h
		t.confirm(h, asked)
	default:
		m.meaning, m.hold, h.lost = saidNo, h, true
		t.lostUntouched = t.lostUntouched || !t.touched(c, h.granted) && !t.termIsUp(h)
		c.write(t.now, entry{text: "says it no longer holds", read: h.mode == recipes.Read})
	}
	return nil
}
