package checker

import "fmt"

// noteTakeover finds an overlap that checks cannot show, because the holder's check asks the store and so
// says no the moment that it is wronged. The witness shows it instead: an acquire took the stake of a holder
// that had no fault on it and most of its term to come, and was granted.
func (j judge) noteTakeover(m *moment) {
	h := m.hold
	if m.meaning != saidYes || !j.terms.Witnessed || !j.exclusive() {
		return
	}
	for _, o := range h.lock.holds {
		f := o.footprint()
		if !o.conflicts(h.use) || !f.takenBy(h.call) || !f.takenInTerm || o.overtaken || !o.yes.reached() || !j.undisturbed(o) ||
			h.granted.time-f.written >= j.termOf(f)/2 {
			continue
		}
		o.overtaken = true
		j.report(breach{
			at: h.granted, lock: h.lock, client: h.client, call: h.call, parties: []*client{o.client, h.client}, mechanism: f.taken.mechanism(),
			tell: func() telling {
				return telling{
					message: fmt.Sprintf("%s %s while %s still %s", h.client.name, j.won(h), o.client.name, j.had(o)),
					last:    fmt.Sprintf("granted, although %s had not released, and its term was not up", o.client.name),
					holds:   []*hold{h, o},
				}
			},
		})
	}
}
