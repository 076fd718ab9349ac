package checker

import (
	"cmp"
	"strings"

	"github.com/lockpick/lockpick/history"
)

// watchPanic reports every event that tells of a panic or an exit.
func watchPanic(j judge) watcher {
	return watcher{observe: func(m *moment) {
		if m.call != nil {
			j.exercise()
		}
		if !m.Panic {
			return
		}
		b := j.breach(m, false, func() telling {
			told := telling{
				message: "the library panicked or exited",
				last:    "dies: " + brief(cmp.Or(panicMessage(m), m.Error, m.Text, "no reason given")),
			}
			if m.Process >= 0 {
				told.message += " in " + m.client.name + "'s " + m.F
			}
			return told
		})
		b.mechanism = mechanismOfPanic(m)
		j.report(b)
	}}
}

// panicMessage is what a driver printed as it died of a panic, if it did.
func panicMessage(m *moment) string {
	if at := strings.Index(m.Error, "panic: "); at >= 0 && m.F == history.Exited {
		return m.Error[at:]
	}
	return ""
}

// mechanismOfPanic goes by the first words of the panic's message.
func mechanismOfPanic(m *moment) string {
	message := m.Error
	if m.F == history.Exited {
		if message = panicMessage(m); message == "" {
			return "panic/driver-exits"
		}
	}
	message = strings.TrimPrefix(strings.TrimPrefix(brief(message), "panic: "), "runtime error: ")
	// What follows a colon, a quote or a number is mostly data, which differs from run to run.
	if end := strings.IndexAny(message, `:"'([/0123456789`); end >= 0 {
		message = message[:end]
	}
	return "panic/" + slug(message, "panics")
}
