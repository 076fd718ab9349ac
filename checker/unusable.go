package checker

import (
	"fmt"

	"github.com/lockpick/lockpick/history"
)

// failing keeps, for each client of a counter or a registry, when its calls began to fail.
type failing table[*client, instant]

// observe reports a handle whose every call has failed for the bound, with no fault to blame.
func (f failing) observe(j judge, m *moment) {
	if j.terms.Kind.Locks() || m.meaning != returned {
		return
	}
	since := table[*client, instant](f).of(m.client)
	switch faults := j.nemesis.anyone; {
	case m.Type != history.Info || !m.call.probe:
		*since = instant{}
	case !since.reached():
		*since = m.call.invoked
	case faults.active == 0 && j.now.time-max(since.time, faults.healed.time) >= j.terms.Bound:
		*since = instant{}
		b := j.breach(m, true, func() telling {
			bound := rounded(j.terms.Bound)
			return telling{
				message: fmt.Sprintf("%s's %s kept failing for %v", m.client.name, m.F, bound),
				last:    fmt.Sprintf("%s still fails, after %v with no fault", m.F, bound),
			}
		})
		b.mechanism = "progress/keeps-failing"
		j.report(b)
	}
}
