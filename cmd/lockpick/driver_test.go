package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lockpick/lockpick"
	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/shell"
	"github.com/lockpick/lockpick/recipes"
)

const asDriver = "serve-with-flaw"

// flawedDriver is a sound lock in a driver that misbehaves in one way.
type flawedDriver struct {
	recipes.Lock
	flaw string
}

func (d flawedDriver) Acquire(ctx context.Context, mode recipes.Mode, timeout time.Duration) (recipes.Grant, error) {
	if d.flaw == "offline" {
		return recipes.Grant{Held: true}, nil
	}
	return d.Lock.Acquire(ctx, mode, timeout)
}

func (d flawedDriver) Check(ctx context.Context, mode recipes.Mode) (bool, error) {
	yes, err := d.Lock.Check(ctx, mode)
	switch {
	case d.flaw == "crash", d.flaw == "crash-on-loss" && !yes:
		fmt.Fprintln(os.Stderr, "last words")
		os.Exit(9)
	case d.flaw == "hang":
		select {}
	}
	return yes || d.flaw == "offline", err
}

func serveWithFlaw(flaw, name string) {
	recipe, err := catalog.New().Recipe(context.Background(), name)
	if err != nil {
		panic(err)
	}
	open := recipe.Open
	recipe.Name = "mine"
	recipe.Open = func(ctx context.Context, config recipes.Config) (recipes.Client, error) {
		fmt.Println("a library's chatter")
		client, err := open(ctx, config)
		if err != nil {
			return nil, err
		}
		return flawedDriver{client.(recipes.Lock), flaw}, nil
	}
	lockpick.Serve(recipe)
}

func (s *session) driver(flaw string) string {
	self, err := os.Executable()
	s.must(err)
	return shell.Join(self, asDriver, flaw)
}

// scripted is a driver that says hello, and then does what the shell command says.
func scripted(then string) string {
	return `read -r _; echo '{"id":1,"ok":true,"name":"sh","store":"redis","kind":"mutex"}'; read -r _; ` + then
}

func (s *session) calm() string { return s.write("calm.yaml", "steps: [acquire: a, release: a]\n") }

func TestDriverThatFailsWithNoFaultGetsNoVerdict(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	for driver, wants := range map[string][]string{
		"no-such-driver":  {"exited (exit status 127)", "not found"},
		s.driver("crash"): {"exited (exit status 9)", "last words"},
		s.driver("hang"):  {"hangs", "check"},
		`read -r _; echo '{"id":1,"ok":true,"name":"x","store":"redis","kind":"mutx"}'; cat`: {`did you mean "mutex"?`},
		`read -r _; echo '{"id":1,"ok":true,"name":"x","store":"etcd","kind":"mutex"}'; cat`: {`unknown store "etcd"`},
		`read -r _; echo '{"id":1,"ok":true,"name":"x","store":"redis","promise":[]}'; cat`:  {`unknown field "promise"; did you mean "promises"?`},
		scripted(`echo oops >&2; echo Connected; cat`):                                       {"not a reply", "Connected", "oops"},
		scripted(`echo '{"id":77,"ok":true}'; cat`):                                          {"unknown id"},
		scripted(`echo '{"id":2,"ok":false,"error":"no such host"}'; cat`):                   {"could not open", "no such host"},
		scripted(`echo '{"id":2,"ok":true}'; read -r _; echo '{"id":3,"ok":true}'; cat`):     {`acquire without a "value"`},
	} {
		stdout, stderr := s.run(3, "run", s.calm(), "--driver", driver)
		if s.contains(stderr, wants...); stdout != "" {
			t.Errorf("%s got a verdict: %s", driver, stdout)
		}
	}
}

func TestDriverThatDiesUnderAFaultIsAFinding(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	driver := s.driver("crash-on-loss")
	bystander := s.write("bystander.yaml", "steps: [acquire: a, sleep: 2s, release: a]\n")
	r := s.result(1, "run", bystander, "holder-partition", "--driver", driver)
	if r.Runs[0].Verdict != checker.Pass || r.Runs[0].Trials < 2 || len(r.Runs[1].Violations) != 1 {
		t.Fatalf("want the bystander rerun and passed, and one finding: %+v", r.Runs)
	}
	v := r.Runs[1].Violations[0]
	s.contains(v.ID+v.Command, "mine/panic/", "--driver "+shell.Join(driver))
	s.contains(s.read(filepath.Join(filepath.Dir(v.Replay), "driver.log")), "last words", "chatter")
	s.rechecks(r)
	s.run(0, "run", v.Replay, "--driver", s.driver("none"))
}

func TestClientThatGetsRoundItsProxiesIsInconclusive(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.contains(strings.Join(s.result(2, "run", s.calm(), "--driver", s.driver("offline")).Runs[0].Doubts, ""), "proxies")
}

func TestDoctorWalksADriverThroughTheProtocol(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	stdout, _ := s.run(0, "doctor", "--driver", s.driver("none"))
	s.contains(stdout, "mine is a mutex on redis", "exits when stdin closes")
	for driver, want := range map[string]string{
		s.driver("offline"):              "no message reached the servers",
		s.driver("crash"):                "check says yes for the holder: the driver exited",
		s.driver("none") + "; sleep 600": "had to be killed",
	} {
		stdout, _ = s.run(3, "doctor", "--driver", driver)
		s.contains(stdout, "wrong", want)
	}
}

func TestKnownBugsRecurAndTheirLookalikesPass(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	bugs := s.testdata("../../../examples/known-bugs/*.yaml")
	if len(bugs) != 15 {
		t.Errorf("there are %d known bugs, want 15", len(bugs))
	}
	r := s.result(0, append(append([]string{"run"}, bugs...), s.testdata("../../../examples/not-bugs/*.yaml")...)...)
	for _, run := range r.Runs {
		if strings.HasPrefix(run.Recipe, "curator") && run.Settings.Versions == nil {
			t.Errorf("%s does not say which version ran", run.Recipe)
		}
	}
}
