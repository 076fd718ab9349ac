package checker

import (
	"fmt"

	"github.com/lockpick/lockpick/recipes"
)

// fence is the state of fencing's model: the highest tokens so far.
type fence struct{ all, writes podium }

// podium is the hold with the highest token, and the highest among those of other clients. One of
// the two is the token to beat for any client.
type podium [2]*hold

// watchFencing finds tokens that fail to rise, and updates lost in spite of them.
func watchFencing(j judge) watcher {
	if !j.promises(recipes.Fenced) {
		return watcher{}
	}
	if !j.exclusive() {
		return unjudgeable
	}
	fences := table[*lock, fence]{}
	return watcher{
		settle: func(l *lock, marks []mark) {
			entries := filter(marks, func(m mark) bool { return m.first && m.hold.call.outermost() })
			f := fences.of(l)
			*f = decide(fence.step, *f, entries, func(f fence, m mark) { reportToken(j, m, f.toBeat(m.hold)) })
			if f.all[1] != nil {
				j.exercise()
				j.exercisePromise(recipes.Fenced)
			}
		},
		observe: func(m *moment) {
			if m.overwritten != nil {
				reportLostUpdate(j, m)
			}
		},
	}
}

func (f fence) step(m mark) (fence, bool) {
	h, rival := m.hold, f.toBeat(m.hold)
	f.all = f.all.with(h)
	if h.mode == recipes.Write {
		f.writes = f.writes.with(h)
	}
	return f, rival == nil || h.token > rival.token
}

func (f fence) toBeat(h *hold) *hold {
	p := f.all
	if h.mode == recipes.Read {
		p = f.writes
	}
	if p[0] != nil && p[0].client == h.client {
		return p[1]
	}
	return p[0]
}

func (p podium) with(h *hold) podium {
	above := func(o *hold) bool { return o == nil || h.token >= o.token }
	switch same := p[0] != nil && p[0].client == h.client; {
	case above(p[0]) && same:
		return podium{h, p[1]}
	case above(p[0]):
		return podium{h, p[0]}
	case above(p[1]) && !same:
		return podium{p[0], h}
	}
	return p
}

const tokenDoesNotRise = "fencing/token-does-not-rise"

func reportToken(j judge, m mark, rival *hold) {
	h := m.hold
	b := m.breach(h.outlived(m.at), func() telling {
		tokens := fmt.Sprintf("token %d, which is not above %s's earlier %d", h.token, rival.client.name, rival.token)
		return telling{
			message: fmt.Sprintf("%s %s with %s", h.client.name, j.won(h), tokens),
			last:    "holds with " + tokens,
			holds:   []*hold{h, rival},
		}
	})
	b.mechanism, b.follows = tokenDoesNotRise, followsOverlap
	if h.call.lastAsked > 0 && h.call.lastAsked < rival.granted.time && j.faultDuring(h) {
		// Its token was right when the store gave it. The grant was out of date by the time that it came.
		b = b.among(h.client)
		b.mechanism = j.mechanismOfOverlap(&b, h)
	}
	j.report(b)
}

func reportLostUpdate(j judge, m *moment) {
	old := m.overwritten
	b := j.breach(m, false, func() telling {
		told := telling{
			message: fmt.Sprintf("%s wrote %s over %d in spite of its token, and an update was lost",
				m.client.name, m.Value, old.value),
			last: fmt.Sprintf("writes %s over %d, and token %d is accepted", m.Value, old.value, m.Token),
		}
		if old.writer != nil {
			told.calls = []*call{old.writer.call}
		}
		return told
	})
	b.mechanism, b.follows = tokenDoesNotRise, []string{"fencing", "notice", "exclusion"}
	j.report(b)
}
