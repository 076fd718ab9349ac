package checker

import (
	"fmt"
	"slices"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// room is the state of exclusion's model: who is in, by the latest mark of each.
type room struct {
	present         []presence
	excusedOverlaps int
}

type presence struct {
	hold     *hold
	standing standing
}

// watchExclusion finds conflicting holds that overlap where neither has an excuse.
func watchExclusion(j judge) watcher {
	if j.options.Strict {
		return watchStrict(j)
	}
	rooms := table[*lock, room]{}
	observe := func(m *moment) {
		j.noteContention(m)
		j.noteTakeover(m)
	}
	return watcher{observe: observe, settle: func(l *lock, marks []mark) {
		r := rooms.of(l)
		*r = decide(admit(j.terms.Permits), *r, marks, func(r room, m mark) { reportOverlap(j, r, m) })
		j.counts.ExcusedOverlaps += r.excusedOverlaps
		if r.excusedOverlaps = 0; len(r.present) == 0 {
			delete(rooms, l)
		}
	}}
}

// noteContention sees whether an acquire meets a lock that it must not be given.
func (j judge) noteContention(m *moment) {
	if m.meaning == granted && m.call.under != nil {
		j.exercisePromise(recipes.Downgrade)
	}
	if j.watchers[j.index].exercised || m.F != history.Acquire || m.call == nil {
		return
	}
	rivals := filter(m.lock.holds, func(h *hold) bool { return h.conflicts(m.call.use) && h.claims() })
	if len(rivals) >= j.terms.Permits {
		j.exercise()
	}
}

// admit is the model of a lock with so many permits.
func admit(permits int) model[room, mark] {
	return func(r room, m mark) (room, bool) {
		var rivals, unexcused int
		others := make([]presence, 0, len(r.present)+1)
		for _, p := range r.present {
			if p.hold == m.hold {
				continue
			}
			others = append(others, p)
			if p.hold.conflicts(m.hold.use) {
				rivals++
				if p.standing == inside {
					unexcused++
				}
			}
		}
		if r.present = others; m.is == outside {
			return r, true
		}
		r.present = append(others, presence{m.hold, m.is})
		allowed := m.is == excused || unexcused < permits
		if allowed && m.was == outside && rivals >= permits {
			r.excusedOverlaps++
		}
		return r, allowed
	}
}

func reportOverlap(j judge, r room, m mark) {
	h := m.hold
	var rivals []*hold
	certain := 0
	for _, p := range r.present {
		if p.standing == inside && p.hold.conflicts(h.use) {
			rivals = append(rivals, p.hold)
			if !p.hold.outlived(m.at) {
				certain++
			}
		}
	}
	b := m.breach(h.outlived(m.at) || certain < j.terms.Permits, func() telling {
		them, first := names(rivals), rivals[0]
		told := telling{holds: append([]*hold{h}, rivals...)}
		proof := fmt.Sprintf("(%s confirmed its hold at %v)", first.client.name, rounded(first.yes.time))
		if m.at == h.granted {
			told.message = fmt.Sprintf("%s %s while %s still %s", h.client.name, j.won(h), them, j.had(first))
			told.last = fmt.Sprintf("granted, although %s still %s %s", them, j.had(first), proof)
		} else {
			told.message = fmt.Sprintf("%s kept its claim although %s now %s", h.client.name, them, j.had(first))
			told.last = fmt.Sprintf("should know by now, but says yes until %v, beside %s", rounded(h.yes.time), them)
		}
		return told
	}).among(rivals[0].client, h.client)
	b.mechanism = j.mechanismOfOverlap(&b, append(slices.Clip(rivals), h)...)
	j.report(b)
}
