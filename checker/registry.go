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
	call         *call   // that said so
	lastChange   *change // that the client has made in the store since that call began
}

func (i instance) whyMissing() string {
	if i.lastChange == nil {
		return "registry/never-registered"
	}
	return "registry/instance-lost"
}

func (i instance) whyListed() string {
	if i.lastChange != nil && i.lastChange.effect == history.Added {
		return "registry/registered-again"
	}
	return "registry/still-listed"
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
		case m.change != nil && m.client != nil:
			i := instances[m.client]
			i.lastChange = m.change
			instances[m.client] = i
		case m.call == nil:
		case m.F != history.List:
			instances[m.client] = instance{
				live: m.F == history.Register, unsure: m.Type != history.OK, since: j.now.time, call: m.call, lastChange: m.call.lastChange,
			}
		case m.Type == history.OK:
			j.exercise()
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
	wrong := func(mechanism, what string, about *client) {
		b := j.breach(m, true, func() telling {
			i := instances[about]
			return telling{
				message: m.client.name + "'s list " + what, last: "its list " + what,
				calls: []*call{about.call, i.call}, changes: []*change{i.lastChange},
			}
		}).among(about, m.client)
		b.mechanism = mechanism
		j.report(b)
	}
	bound := rounded(j.terms.Bound)
	for _, c := range j.clients {
		if c.lock != m.lock {
			continue
		}
		switch i, found := instances[c], slices.Contains(listed, c.name); {
		case i.unsure || i.since > due || found == i.live:
		case i.live:
			wrong(i.whyMissing(), fmt.Sprintf("lacks %s, which has been registered and well for %v", c.name, bound), c)
		default:
			wrong(i.whyListed(), fmt.Sprintf("still has %s, which has been gone for %v", c.name, bound), c)
		}
		listed = slices.DeleteFunc(listed, func(name string) bool { return name == c.name })
	}
	if len(listed) > 0 {
		wrong("registry/lists-a-stranger", fmt.Sprintf("has %q, which no one registered", brief(listed[0])), m.client)
	}
}
