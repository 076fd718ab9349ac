package checker

import "cmp"

// watchPanic reports every event that tells of a panic or an exit.
func watchPanic(j judge) watcher {
	return watcher{observe: func(m *moment) {
		if !m.Panic {
			return
		}
		j.report(j.breach(m, false, func() telling {
			told := telling{
				message: "the library panicked or exited",
				last:    "dies: " + brief(cmp.Or(m.Error, m.Text, "no reason given")),
			}
			if m.Process >= 0 {
				told.message += " in " + m.client.name + "'s " + m.F
			}
			return told
		}))
	}}
}
