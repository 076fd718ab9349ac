package zookeeper_test

import (
	"context"
	"io"
	"log"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/runner"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

var discard = log.New(io.Discard, "", 0)

// play runs a scenario, which must get its verdict before the harness's own client would give up on the servers.
func play(t *testing.T, recipe recipes.Recipe, want checker.Verdict, text string) result.Run {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 55*time.Second)
	defer cancel()
	harness := runner.New(runner.Options{Progress: discard})
	defer harness.Close() //nolint:errcheck // The verdict is in.
	scenario := must(scenarios.Parse("test.yaml", []byte(text), names.Vocabulary()))
	job := must(runner.NewJob(scenario, recipe, scenarios.Settings{}))
	run, err := harness.Run(ctx, job, runner.Output{Folder: &result.Folder{Dir: t.TempDir()}})
	if err != nil || run.Verdict != want {
		t.Fatalf("error %v, and the run is %+v", err, run)
	}
	return run
}

// To aim the delay, the harness's own client asks the servers, and so sees a zxid of a later epoch than
// the one that they start again in. It then has to look for what b has left.
func TestWipedEnsembleGetsAVerdict(t *testing.T) {
	const scenario = `
lease: 2s
steps:
  - kill: leader
  - heal: all
  - delay: {client: a, request: create, for: 10ms}
  - acquire: a
  - await: a
  - release: a
  - crash: a
  - wipe: all
  - heal: all
  - acquire: b
  - release: b
`
	play(t, must(names.Recipe(t.Context(), "go-zookeeper")), checker.Pass, scenario)

	// These tokens are zxids, so they start again too.
	run := play(t, must(names.Recipe(t.Context(), "zk-fair")), checker.Fail, scenario)
	if len(run.Violations) != 1 || run.Violations[0].Guarantee != "fencing" {
		t.Errorf("the violations are %+v, want only fencing", run.Violations)
	}
}

// numberOnly names its node with nothing but the server's number. It never waits, so it suits one client at a time.
type numberOnly struct {
	conn      *zk.Conn
	dir, node string
}

func (l *numberOnly) Acquire(context.Context, recipes.Mode, time.Duration) (_ recipes.Grant, err error) {
	l.node, err = l.conn.Create(l.dir+"/", nil, zk.FlagEphemeralSequential, zk.WorldACL(zk.PermAll))
	return recipes.Grant{Held: err == nil}, err
}

func (l *numberOnly) Check(context.Context, recipes.Mode) (bool, error) { return true, nil }
func (l *numberOnly) Release(context.Context, recipes.Mode) error       { return l.conn.Delete(l.node, -1) }

func (l *numberOnly) Close() error {
	l.conn.Close()
	return nil
}

func TestFaultFiresAtACreateWhosePathEndsInASlash(t *testing.T) {
	recipe := recipes.Recipe{
		Name: "number-only", Store: "zookeeper", Kind: recipes.Mutex, NeedsResource: true,
		Open: func(_ context.Context, config recipes.Config) (recipes.Client, error) {
			conn, _, err := zk.Connect(config.Servers, config.Lease, zk.WithLogger(discard))
			if err == nil {
				_, err = conn.Sync("/") // It returns once there is a session.
			}
			return &numberOnly{conn: conn, dir: config.Resource}, err
		},
	}
	run := play(t, recipe, checker.Pass, "steps: [delay: {client: a, request: create, for: 10ms}, acquire: a, await: a, release: a]")
	if run.Faults != 1 {
		t.Errorf("%d faults fired, want 1", run.Faults)
	}
}
