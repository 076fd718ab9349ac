package checker

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// instance is what a registry should say of a client.
type instance struct {
	live, unsure bool
	since        time.Duration
}

// watchRegistry finds a list that is still wrong a bound after the last fault, and after the last
// change to the instance that it is wrong about.
func watchRegistry(j judge) watcher {
	if j.terms.Kind != recipes.Registry || !j.timed() {
		return watcher{}
	}
	instances := map[*client]instance{}
	return watcher{observe: func(m *moment) {
		switch {
		case m.meaning == crashed:
			instances[m.client] = instance{since: j.now.time}
		case m.call == nil:
		case m.F != history.List:
			instances[m.client] = instance{live: m.F == history.Register, unsure: m.Type != history.OK, since: j.now.time}
		case m.Type == history.OK:
			judgeList(j, m, instances)
		}
	}}
}

func judgeList(j judge, m *moment, instances map[*client]instance) {
	faults, due := j.nemesis.anyone, m.call.invoked.time-j.terms.Bound
	var listed []string
	if faults.active > 0 || faults.healed.time > due || json.Unmarshal([]byte(m.Value), &listed) != nil {
		return
	}
	wrong := func(what string, about *client) {
		j.report(j.breach(m, true, func() telling {
			return telling{message: m.client.name + "'s list " + what, last: "its list " + what, calls: []*call{about.call}}
		}).among(about, m.client))
	}
	bound := rounded(j.terms.Bound)
	for _, c := range j.clients {
		if c.lock != m.lock {
			continue
		}
		switch i, found := instances[c], slices.Contains(listed, c.name); {
		case i.unsure || i.since > due || found == i.live:
		case i.live:
			wrong(fmt.Sprintf("lacks %s, which has been registered and well for %v", c.name, bound), c)
		default:
			wrong(fmt.Sprintf("still has %s, which has been gone for %v", c.name, bound), c)
		}
		listed = slices.DeleteFunc(listed, func(name string) bool { return name == c.name })
	}
	if len(listed) > 0 {
		wrong(fmt.Sprintf("has %q, which no one registered", brief(listed[0])), m.client)
	}
}
