package scenarios

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/lockpick/lockpick/recipes"
)

// scripted uses every step and field, in the form that Marshal writes.
const scripted = `version: 1
name: tour
about: Every step, once.
recipes:
  zk-unprotected: orphan
  zk-fair: pass
seed: 7
lease: 2s
bound: 1m
topology: single
set: {syncLimit: 30}
clients: {b: {on: follower}}
steps:
  - acquire: a
  - acquire: {client: b, mode: read, timeout: 300ms}
  - try: a
  - release: {client: b, mode: read}
  - await: a
  - sleep: 1.5 leases
  - partition: holder
  - heal: partition
  - kill: leader
  - cut: same
  - cut: a
  - isolate: {server: a, direction: in, for: 1 lease}
  - latency: {client: a, by: 50ms, for: 1s}
  - cut: {client: a, reply: getData, nth: 2, result: noNode, when: after}
  - kill: {server: leader, client: a, request: delete}
  - heal: all
`

const generated = `name: storm
recipes:
  zk-fair: pass
lease: 2s            # the session timeout, or the key's time to live
workload: {clients: 20, resources: 4, duration: 30s}
nemesis:
  every: 2s
  faults: [partition, isolate, cut, expire, pause, kill, freeze, latency]
`

func TestParseScripted(t *testing.T) {
	want := Scenario{
		Name: "tour", About: "Every step, once.", Seed: new(int64(7)),
		Recipes:  []Expectation{{"zk-unprotected", "orphan"}, {"zk-fair", Pass}},
		Settings: Settings{2 * time.Second, time.Minute, "single", map[string]string{"syncLimit": "30"}, 0},
		Clients:  []Client{{Name: "b", On: Follower}, {Name: "a"}},
		Steps: []Step{
			{Do: Acquire, Client: "a"},
			{Do: Acquire, Client: "b", Mode: recipes.Read, Timeout: &Span{Fixed: 300 * time.Millisecond}},
			{Do: Acquire, Client: "a", Timeout: &Span{}},
			{Do: Release, Client: "b", Mode: recipes.Read},
			{Do: Await, Client: "a"},
			{Do: Sleep, For: Span{Leases: 1.5}},
			{Do: "partition", Client: Holder},
			{Do: Heal, Healing: "partition"},
			{Do: "kill", Server: Leader},
			{Do: "cut", Server: Same},
			{Do: "cut", Client: "a"},
			{Do: "isolate", Server: "a", Direction: In, For: Span{Leases: 1}},
			{Do: "latency", Client: "a", By: 50 * time.Millisecond, For: Span{Fixed: time.Second}},
			{Do: "cut", Client: "a", At: &Point{Kind: "reply", Name: "getData", Nth: 2, Result: "noNode", After: true}},
			{Do: "kill", Server: Leader, Client: "a", At: &Point{Kind: "request", Name: "delete"}},
			{Do: Heal, Healing: All},
		},
	}
	for i := range want.Steps {
		want.Steps[i].Line = 14 + i
	}
	if got := mustParse(t, scripted); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestParseGenerated(t *testing.T) {
	s := mustParse(t, generated)
	if want := (Workload{20, 4, 30 * time.Second, 2 * time.Millisecond, 0.5, false, false}); *s.Workload != want {
		t.Errorf("workload is %+v, want %+v", *s.Workload, want)
	}
	if s.Nemesis.Every != 2*time.Second || len(s.Nemesis.Faults) != 8 {
		t.Errorf("nemesis is %+v", *s.Nemesis)
	}
	s = mustParse(t, "workload:\nnemesis: {faults: [kill]}")
	if s.Workload.Clients != 5 || s.Nemesis.Every != time.Second || s.Name != "test" {
		t.Errorf("defaults are %q, %+v and %+v", s.Name, *s.Workload, *s.Nemesis)
	}
}

func TestOtherSpellingsOfSteps(t *testing.T) {
	for typed, want := range map[string]string{
		"heal":                                "heal: all",
		"heal:":                               "heal: all",
		"kill: a":                             "kill: {server: a}",
		"sleep: 250 MS":                       "sleep: 250ms",
		"sleep: {for: 1 leases+1s}":           "sleep: 1 lease + 1s",
		"acquire: {client: a, timeout: 0s}":   "try: a",
		"release: {client: 'a', mode: write}": "release: a",
		"try:\n    client: a\n    mode: read": "try: {client: a, mode: read}",
		"drop: {nth: 1, client: a, reply: create, when: before}": "drop: {client: a, reply: create}",
	} {
		s := mustParse(t, "steps:\n- acquire: a\n- "+typed+"\n- release: a\nname: x")
		if got := s.Steps[1]; got.String() != want || got.Line != 3 {
			t.Errorf("%q is %q on line %d, want %q", typed, got, got.Line, want)
		}
	}
}

func TestUntidyFilesReadAsCleanOnes(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(scripted)
	if err != nil {
		t.Fatal(err)
	}
	head, tail, _ := strings.Cut(scripted, "recipes:")
	for name, text := range map[string]string{
		"CRLF":        strings.ReplaceAll(scripted, "\n", "\r\n"),
		"CR":          strings.ReplaceAll(scripted, "\n", "\r"),
		"BOM":         "\uFEFF" + scripted,
		"UTF-16":      wide,
		"blank lines": "\n" + strings.ReplaceAll(scripted, "\n", " \t\n\t\n\n"),
		"comments":    strings.ReplaceAll(scripted, "\n", " # one\n# two\n"),
		"markers":     "%YAML 1.2\n---\n" + scripted + "...\n",
		"capitals":    strings.Replace(head, "name:", "Name:", 1) + strings.ToUpper("recipes:"+tail),
		"block text":  strings.Replace(scripted, "about: Every ", "about: >\n  Every\n  ", 1),
	} {
		if got := mustParse(t, text); !equalButLines(got, mustParse(t, scripted)) {
			t.Errorf("%s: got\n%s", name, Marshal(got))
		}
	}
}

func TestLoad(t *testing.T) {
	if !slices.Contains(Builtin(), "ghost-node") {
		t.Errorf("the built-in scenarios are %v", Builtin())
	}
	t.Chdir(t.TempDir())
	if err := os.WriteFile("my copy (2).yaml", []byte("steps: [acquire: a]"), 0o600); err != nil {
		t.Fatal(err)
	}
	if s, err := Load("my copy (2).yaml", vocabulary); err != nil || s.Name != "my-copy-2" {
		t.Errorf("a file loads as %q, %v", s.Name, err)
	}
	if _, err := Load("Ghost-Node", Vocabulary{}); err == nil || !strings.HasPrefix(err.Error(), "builtin/ghost-node.yaml:") {
		t.Errorf("a built-in scenario, without its vocabulary, gives %v", err)
	}
	for name, want := range map[string]string{
		"gost-node":                  `did you mean "ghost-node"?`,
		filepath.Join("a", "b.yaml"): "no such file",
		".":                          "is a directory",
	} {
		if _, err := Load(name, vocabulary); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Load(%q) gives %v, want %q", name, err, want)
		}
	}
}
