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
		if m.F != history.Leftover || m.client == nil || m.client.crashed {
			return
		}
		j.report(j.breach(m, true, func() telling {
			what := cmp.Or(m.Text, "a node")
			return telling{
				message: fmt.Sprintf("%s holds nothing, but left %s behind", m.client.name, what),
				last:    fmt.Sprintf("still owns %s, a lease after all was released", what),
			}
		}).among(m.client))
	}}
}
