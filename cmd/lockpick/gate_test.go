package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockpick/lockpick/internal/catalog"
)

const twoHolders = `{"time":1,"process":0,"type":"invoke","f":"acquire"}
{"time":2,"process":0,"type":"ok","f":"acquire"}
{"time":3,"process":1,"type":"invoke","f":"acquire"}
{"time":4,"process":1,"type":"ok","f":"acquire"}
`

func TestResultsAreToldToCIAndNeverOverwritten(t *testing.T) {
	s := newSession(t)
	s.env = []string{"GITHUB_STEP_SUMMARY=summary.md"}
	s.run(1, "check", "--strict", s.write("history.jsonl", twoHolders), "--out", "out")
	junit, saved := s.read("out/junit.xml"), s.read("out/result.json")
	s.contains(junit, `failures="1"`, "exclusion")

	s.run(1, "report", "out", "--out", "out")
	if s.read("out/earlier/junit.xml") != junit || s.read("out/earlier/result.json") != saved {
		t.Error("the earlier result has changed")
	}
	s.contains(s.read("out/junit.xml"), `failures="1"`)
	if summary := s.read("summary.md"); strings.Count(summary, "## lockpick: FAIL") != 2 {
		t.Errorf("two commands left this summary:\n%s", summary)
	}

	s.env = []string{"GITHUB_STEP_SUMMARY=" + filepath.Join("absent", "summary.md")}
	_, stderr := s.run(1, "report", "out")
	s.contains(stderr, "no summary")
}

func TestResultsGoToStdoutAndProgressToStderr(t *testing.T) {
	s := newSession(t)
	stdout, stderr := s.run(0, "run", s.write("quick.yaml", "recipes: {redis: pass}\nsteps: [{acquire: a}, {release: a}]\n"))
	s.contains(stdout, "PASS")
	s.contains(stderr, "· ")
	if strings.Contains(stdout, "· ") || strings.Contains(stderr, "PASS") || strings.Contains(stdout+stderr, "\x1b") {
		t.Errorf("stdout: %q\nstderr: %q", stdout, stderr)
	}
}

func TestHelpHasExamplesThatParse(t *testing.T) {
	top := root(catalog.New())
	for _, cmd := range append(top.Commands(), top) {
		examples := invocations(t, cmd.Example)
		if len(examples) == 0 {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, args := range examples {
			if _, err := parse(args); err != nil {
				t.Errorf("lockpick %s: %v", strings.Join(args, " "), err)
			}
		}
	}
}

func TestVersionAndCompletion(t *testing.T) {
	s := newSession(t)
	stdout, _ := s.run(0, "--version")
	s.contains(stdout, "lockpick version ")
	for _, shell := range []string{"bash", "zsh", "fish"} {
		stdout, _ = s.run(0, "completion", shell)
		s.contains(stdout, "__complete")
	}
	// The last line tells the shell what else to offer: 0 is files, 4 nothing, and 16 folders.
	for typed, want := range map[string]string{
		"run ghost-n":                   "ghost-node\n:0\n",
		"run ghost-node leader-fai":     "leader-failover\n:0\n",
		"run ./":                        ":0\n",
		"run ghost-node --recipe zk-fa": "zk-fair\n:4\n",
		"explore go-z":                  "go-zookeeper\n:4\n",
		"explore redis --topology sen":  "sentinel\n:4\n",
		"compare redis --scenario zk-v": "zk-vs-redis\n:0\n",
		"check h":                       ":0\n",
		"report o":                      ":16\n",
	} {
		if got, _ := s.run(0, strings.Fields("__complete "+typed)...); got != want {
			t.Errorf("%s: offered %q, want %q", typed, got, want)
		}
	}
}
