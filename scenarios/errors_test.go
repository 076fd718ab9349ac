package scenarios

import (
	"fmt"
	"strings"
	"testing"
)

type mistake struct {
	text string
	line int
	want string
}

func (m mistake) check(t *testing.T) {
	t.Helper()
	_, err := Parse("x.yaml", []byte(m.text), vocabulary)
	place := fmt.Sprintf("x.yaml:%d: ", m.line)
	if err == nil || !strings.HasPrefix(err.Error(), place) || !strings.Contains(err.Error(), m.want) {
		t.Errorf("%.120q\n got %v\nwant %s… %s", m.text, err, place, m.want)
	}
}

var fileMistakes = []mistake{
	{"# nothing\n", 1, "empty"},
	{"- acquire: a", 1, "expected a map"},
	{"name: x\nsteps: [a", 2, "not valid YAML"},
	{"steps:\n\t- acquire: a", 2, "tab"},
	{"name:\u00a0x\nlease: 1s", 1, "no-break space"},
	{"name: x\nabout: caf\xe9", 2, "UTF-8"},
	{"workload:\n---\nname: y", 3, "second document"},
	{"name: x\nabout: &a y", 2, "anchors"},
	{"name: x\nabout: *a", 2, "aliases"},
	{"name: x\nabout: !!str y", 2, "tags"},
	{"novelty: 1\nversion: 2", 2, "upgrade"},
	{"version: one", 1, "whole number"},
	{"name: x\nstpes:", 2, `did you mean "steps"?`},
	{"about: |\n  one\n\n  two\nleese: 1s", 5, `did you mean "lease"?`},
	{"lease: 1s\nLease: 2s", 2, "the first is on line 1"},
	{"name: ../x", 1, "cannot be a name"},
	{"name: ..", 1, "cannot be a name"},
	{"recipes:\n  zk-rw: pass\n  zk-fiar: pass", 3, `did you mean "zk-fair"?`},
	{"recipes:\n  zk-fair: orfan", 2, `did you mean "orphan"?`},
	{"recipes:\n  zk-fair:", 2, "what is expected"},
	{"recipes: [zk-fair]", 1, "recipes: expected a map"},
	{"seed: 1.5", 1, "whole number"},
	{"lease: 2000", 1, "unit"},
	{"lease: 199ms", 1, "the least is 200ms"},
	{"lease: 6m", 1, "the most is 5m"},
	{"bound: 25h", 1, "the most is 24h"},
	{"bound: 0s", 1, "more than zero"},
	{"topology: sentinal", 1, `did you mean "sentinel"?`},
	{"set:\n  synclimt: 3", 2, `did you mean "syncLimit"?`},
	{"set:\n  syncLimit: [3]", 2, "single value"},
	{"clients:\n  a: {on: majority}", 2, "leader, follower"},
	{"clients:\n  Leader: {}", 2, "is a role"},
	{"steps: [acquire: a]\nclients:\n  a:\n  b: {on: leader}", 4, "makes a call"},
	{"name: x", 1, `"steps" or a "workload"`},
	{"name: x\nsteps:\n- release: a", 2, "no step acquires"},
	{"workload:\n  clients: 201", 2, "from 1 to 200"},
	{"name: x\nworkload: {resources: 6}", 2, "as many clients"},
	{"workload: {reads: nan}", 1, "from 0 to 1"},
	{"workload:\nclients: {a: }", 2, "no names"},
	{"workload:\nsteps:\n- acquire: a", 3, "beside a workload"},
	{"workload:\nsteps:\n- await: a", 3, "beside a workload"},
	{"workload:\nsteps:\n- partition: a", 3, "no names"},
	{"workload:\nsteps:\n- kill: leeder", 3, `did you mean "leader"?`},
	{"steps: [acquire: a]\nnemesis: {faults: [kill]}", 2, `needs a "workload"`},
	{"workload:\nnemesis: {every: 1s}", 2, `needs "faults"`},
	{"workload:\nnemesis: {every: 49ms}", 2, "the least is 50ms"},
	{"workload:\nnemesis:\n  faults:\n  - kill\n  - freze", 5, `did you mean "freeze"?`},
}

func TestMistakesInFiles(t *testing.T) {
	for _, m := range fileMistakes {
		m.check(t)
	}
}

func TestMistakesInSteps(t *testing.T) {
	for step, want := range map[string]string{
		"":                                "a step is",
		"aquire: alice":                   `did you mean "acquire"?`,
		"acquire":                         "needs a value",
		"acquire: [alice]":                "not a list",
		"acquire: {mode: read}":           `the field "client"`,
		"acquire: {clinet: alice}":        `did you mean "client"?`,
		"acquire: {client: }":             "client: expected a single value",
		"acquire: holder":                 "is a role",
		"acquire: a b":                    "cannot be a name",
		"{acquire: alice, mode: read}":    "second key",
		"try: {client: a, timeout: 1s}":   `try takes no "timeout"`,
		"release: {client: a, mode: red}": `did you mean "read"?`,
		"await: alcie":                    `did you mean "alice"?`,
		"sleep: 5":                        "unit",
		"sleep: -1s":                      "more than zero",
		"sleep: 1,5 leases":               "such as 0.5",
		"sleep: 289 leases":               "from 0 to 288",
		"heal: partition":                 "none to heal",
		"heal: cut":                       "none to heal",
		"heal: partion":                   `did you mean "partition"?`,
		"partition":                       `needs a "client"`,
		"partition: bob":                  "makes a call",
		"partition: leader":               "role of servers",
		"partition: anyone":               "needs a workload",
		"partition: {server: leader}":     `takes no "server"`,
		"cut: {}":                         `a "client" or a "server"`,
		"cut: {client: alice, for: 1s}":   `takes no "for"`,
		"cut: {client: alice, nth: 2}":    "need a message",
		"kill: {client: alice}":           `needs a "server"`,
		"kill: bob":                       "makes a call",
		"kill: holder":                    "role of clients",
		"kill: same":                      "there is none",
		"kill: {server: all, by: 1s}":     `takes no "by"`,
		"drop: alice":                     "needs a message",

		"kill: {server: leader, client: alice}":                 "only sets the fault off",
		"kill: {server: leader, reply: create}":                 "that is named",
		"isolate: {server: leader, direction: up}":              "in, out",
		"drop: {client: holder, reply: create}":                 "that is named",
		"drop: {client: alice, reply: craete}":                  `did you mean "create"?`,
		"drop: {client: alice, event: create}":                  "unknown event",
		"drop: {client: alice, reply: create, request: create}": "one message",
		"drop: {client: alice, reply: create, nth: 0}":          "from 1",
		"drop: {client: alice, reply: create, result: nonod}":   `did you mean "noNode"?`,
		"drop: {client: alice, request: create, result: ok}":    "only a reply",
		"drop: {client: alice, reply: create, when: after}":     "message itself",
	} {
		mistake{"steps:\n- acquire: alice\n- cut: alice\n- " + step, 4, want}.check(t)
	}
}

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	const steps, acquire = "steps:\n", "- acquire: {client: a, mode: read}\n"
	mustParse(t, steps+strings.Repeat(acquire, MaxSteps))
	mustParse(t, steps+numbered("- acquire: c%d\n", MaxClients))
	for _, m := range []mistake{
		{strings.Repeat("#", MaxFileSize+1), 1, "larger than 1 MB"},
		{steps + strings.Repeat(acquire, MaxSteps+1), MaxSteps + 2, "more than 10000 steps"},
		{steps + numbered("- acquire: c%d\n", MaxClients+1), MaxClients + 2, "more than 200 clients"},
		{numbered("k%d: 1\n", MaxKeys+1), MaxKeys + 1, "keys in one map"},
		{strings.Repeat("- ["+strings.Repeat("a,", 999)+"]\n", 101), 101, "in the file"},
		{strings.Repeat("k", MaxNameLength+1) + ": 1", 1, "key is longer"},
		{steps + strings.Repeat("[", 50_000), 2, "nested"},
		{steps + strings.Repeat("{a: ", 50_000), 2, "nested"},
		{steps + strings.Repeat("- ", 50_000) + "a", 2, "nested"},
	} {
		m.check(t)
	}
}
