package checker

import "fmt"

// noteTakeover finds an overlap that checks cannot show, because a check that asks the store says no the
// moment that its holder is wronged. The witness shows it instead: both were granted, and one acquire took
// the key of the other, which had no fault on it and most of its term to come.
func (j judge) noteTakeover(m *moment) {
	if m.meaning != saidYes && m.meaning != granted || !j.terms.Witnessed || !j.exclusive() {
		return
	}
	for _, rival := range m.hold.lock.holds {
		if rival.conflicts(m.hold.use) {
			j.judgeTakeover(m.hold, rival)
			j.judgeTakeover(rival, m.hold)
		}
	}
}

func (j judge) judgeTakeover(taker, victim *hold) {
	f := victim.footprint()
	second := taker
	if taker.granted.before(victim.granted) {
		// The taker may have let go or lost the lock by then, and the victim have come by it rightly.
		if !j.undisturbed(taker) || j.mayHaveRunOut(taker.footprint()) {
			return
		}
		second = victim
	}
	inTerm := f.takenInTerm && second.granted.time-f.written < j.termOf(f)/2
	if !f.takenBy(taker.call) || !inTerm || f.expiring() || victim.overtaken || !j.undisturbed(victim) || !taker.yes.reached() || taker.lost {
		return
	}
	victim.overtaken = true
	j.report(breach{
		at: second.granted, lock: taker.lock, client: second.client, call: second.call,
		parties: []*client{victim.client, taker.client}, mechanism: f.taken.mechanism(),
		tell: func() telling {
			return telling{
				message: fmt.Sprintf("%s %s over %s, which was granted too and had not released", taker.client.name, j.won(taker), victim.client.name),
				last:    fmt.Sprintf("granted, although %s has taken %s's lock with its term not up", taker.client.name, victim.client.name),
				holds:   []*hold{taker, victim},
			}
		},
	})
}
