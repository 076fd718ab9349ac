package checker

import (
	"cmp"
	"fmt"

	"github.com/lockpick/lockpick/history"
)

const orphan = "orphan"

// watchOrphan reports what the runner found left over in the store. It is a suspect at first,
// because a clean-up in the background may only have been slow.
func watchOrphan(j judge) watcher {
	if !j.timed() {
		return watcher{}
	}
	return watcher{observe: func(m *moment) {
		if m.Probe {
			j.exercise() // The wrap-up has come to the store.
		}
		if m.F != history.Leftover || m.client == nil || m.client.crashed {
			return
		}
		left := m.lock.stakeOf(m.client, m.Entry)
		b := j.breach(m, true, func() telling {
			what := cmp.Or(m.Text, "a node")
			told := telling{
				message: fmt.Sprintf("%s holds nothing, but left %s behind", m.client.name, what),
				last:    fmt.Sprintf("still owns %s, a lease after all was released", what),
			}
			if left != nil {
				told.changes = []*change{left.created}
			}
			return told
		}).among(m.client)
		b.mechanism, b.follows = j.mechanismOfLeftover(left), []string{release}
		j.report(b)
	}}
}
