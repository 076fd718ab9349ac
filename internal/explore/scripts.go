package explore

import (
	"slices"
	"strings"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

// script is a few calls, written in the scenario language.
type script struct {
	name    string
	steps   string // parted by semicolons
	permits int
	// calm marks one that is there for what takes time or repetition, and is run with no fault.
	calm bool
}

// Points that scripts share are tried in the first that has them, so those with the most to come go
// first. A sleep stands only where a script must see that something does not happen.
var (
	lockScripts = []script{
		{name: "queued", steps: "acquire: a; acquire: b; release: a; await: b; acquire: a; release: b; await: a; release: a"},
		{name: "three", steps: "acquire: a; acquire: b; acquire: c; release: a; release: b; release: c"},
		{name: "gives-up", steps: "acquire: a; acquire: {client: b, timeout: 0.2 leases}; acquire: c; await: b; release: b; sleep: 0.1 leases; release: a; await: c; release: c"},
		{name: "try", steps: "acquire: a; try: b; release: b; release: a; try: b; try: c; release: b; release: c"},
		{name: "stranger", steps: "acquire: a; release: c; acquire: b; sleep: 0.1 leases; release: a; await: b; release: b"},
		{name: "released-twice", steps: "acquire: a; release: a; acquire: b; release: a; acquire: c; sleep: 0.1 leases; release: b; await: c; release: c"},
		{name: "alone", steps: "acquire: a; release: a; sleep: 0.4 leases; acquire: b; release: b"},
		{name: "long-hold", steps: "acquire: a; acquire: b; sleep: 0.8 leases; release: a; await: b; release: b"},
		{name: "past-the-lease", calm: true, steps: "acquire: a; acquire: b; sleep: 1.4 leases; release: a; await: b; acquire: c; sleep: 0.6 leases; release: b; await: c; release: c"},
		{name: "again-and-again", calm: true, steps: strings.Repeat("acquire: a; release: a; ", 5) + "acquire: b; release: b"},
	}
	// A library may round its time to live up, to twice the lease.
	renewingScripts = []script{
		{name: "renews", calm: true, steps: "acquire: a; acquire: b; sleep: 2.3 leases; release: a; await: b; release: b"},
	}
	// A store that gives no places in a queue shows an order only by time.
	fairScripts = []script{
		{name: "in-turn", calm: true, steps: "acquire: a; acquire: b; sleep: 0.2 leases; acquire: c; release: a; release: b; release: c"},
		{name: "barges", calm: true, steps: "acquire: a; acquire: b; sleep: 0.2 leases; release: a; acquire: a; release: b; release: a"},
	}
	reentrantScripts = []script{
		{name: "re-enter", steps: "acquire: a; acquire: b; acquire: a; release: a; sleep: 0.1 leases; release: a; await: b; release: b"},
		{name: "re-enter-late", calm: true, steps: "acquire: a; acquire: b; sleep: 1.3 leases; acquire: a; release: a; release: a; await: b; release: b"},
	}
	downgradeScripts = []script{
		{name: "downgrade", steps: "acquire: a; acquire: b; acquire: <a>; release: a; sleep: 0.2 leases; release: <a>; await: b; release: b"},
		{name: "downgrade-to-share", steps: "acquire: a; acquire: <b>; acquire: c; acquire: <a>; release: a; sleep: 0.2 leases; release: <a>; release: <b>; release: c"},
	}
	semaphoreScripts = []script{
		{name: "first-permit", permits: 2, steps: "acquire: a; acquire: b; acquire: c; sleep: 0.1 leases; release: a; await: c; release: b; release: c"},
		{name: "second-permit", permits: 2, steps: "acquire: a; acquire: b; acquire: c; release: b; await: c; release: a; release: c"},
	}
	counterScripts = []script{
		{name: "adds", steps: "add: a; add: a; add: b; get: a; add: b; get: b"},
		{name: "reads-first", steps: "get: a; add: b; get: a; add: a"},
	}
	registryScripts = []script{
		{name: "stays", steps: "register: a; list: b"}, // First, since only an instance that stays can be missed.
		{name: "come-and-go", steps: "register: a; list: b; register: b; list: a; unregister: a; list: b; sleep: 0.3 leases"},
		{name: "comes-back", steps: "register: a; unregister: a; register: a; list: b; sleep: 0.3 leases"},
	}
)

// scriptsFor goes by the recipe's kind and promises alone.
func scriptsFor(r recipes.Recipe) (scripts []script) {
	add := func(wanted bool, more ...script) {
		if wanted {
			scripts = append(scripts, more...)
		}
	}
	add(r.Kind.Locks(), lockScripts...)
	add(r.Kind.Locks() && r.Kind != recipes.Election && r.Makes(recipes.Reentrant), reentrantScripts...)
	add(r.Kind.Locks() && r.Makes(recipes.Fair), fairScripts...)
	add(r.Kind == recipes.ReadWrite, readWriteOrders()...)
	add(r.Kind == recipes.ReadWrite && r.Makes(recipes.Downgrade), downgradeScripts...)
	add(r.Kind == recipes.Semaphore, semaphoreScripts...)
	add(r.Kind == recipes.Counter, counterScripts...)
	add(r.Kind == recipes.Registry, registryScripts...)
	add(r.Kind.Locks() && r.Makes(recipes.Renewing), renewingScripts...)
	// The calm ones take longest, and the trials of a script wait for the recordings of those before it.
	faulted := slices.DeleteFunc(slices.Clone(scripts), func(s script) bool { return s.calm })
	return append(faulted, slices.DeleteFunc(scripts, func(s script) bool { return !s.calm })...)
}

// readWriteOrders is each order of three readers and writers, but for the writers alone.
func readWriteOrders() (scripts []script) {
	for _, order := range []string{"wrw", "rwr", "wrr", "rrw", "rww", "wwr", "rrr"} {
		var acquires, releases []string
		for i, client := range []string{"a", "b", "c"} {
			if order[i] == 'r' {
				client = "<" + client + ">"
			}
			acquires, releases = append(acquires, "acquire: "+client), append(releases, "release: "+client)
		}
		scripts = append(scripts, script{name: "order-" + order, steps: strings.Join(append(acquires, releases...), "; ")})
	}
	return scripts
}

// shorthand turns a script's steps into YAML. A client in angle brackets reads.
var shorthand = strings.NewReplacer("; ", "\n- ", "<", "{mode: read, client: ", ">", "}")

func (s script) scenario(v scenarios.Vocabulary) (scenarios.Scenario, error) {
	scenario, err := scenarios.Parse(s.name, []byte("steps:\n- "+shorthand.Replace(s.steps)), v)
	scenario.Permits = s.permits
	return scenario, err
}
