package lockpick_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/lockpick/lockpick"
	"github.com/lockpick/lockpick/internal/catalog"
)

func recipe(t *testing.T, name string) lockpick.Recipe {
	t.Helper()
	r, err := catalog.New().Recipe(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestParallelTestsShareServers(t *testing.T) {
	for _, name := range []string{"zk-fair", "zk-latch", "redis"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			lockpick.Run(t, recipe(t, name), "holder-partition", "session-kill")
		})
	}
}

func TestKnownFindingsPass(t *testing.T) {
	lockpick.Options{Known: []string{"redis-blind-renew/notice/holding-ok", "redis-blind-renew/exclusion/holding-ok"}}.
		Run(t, recipe(t, "redis-blind-renew"), "session-kill")
}

const victimVariable = "LOCKPICK_TEST_VICTIM"

// TestVictim is a user's test, which the tests below run to see it fail. Run alone, it has a sound lock.
func TestVictim(t *testing.T) {
	name, chosen := os.LookupEnv(victimVariable)
	if !chosen {
		name = "redis"
	}
	lockpick.Run(t, recipe(t, name), "holder-partition")
}

func failure(t *testing.T, cmd *exec.Cmd, env ...string) string {
	t.Helper()
	cmd.Env = append(os.Environ(), append(env, victimVariable+"=zk-deaf", "LOCKPICK_OUT="+t.TempDir())...)
	output, err := cmd.CombinedOutput()
	if err == nil {
		t.Fatalf("the test passed:\n%s", output)
	}
	return string(output)
}

func TestFailureHasItsStoryAndAReplayThatWorks(t *testing.T) {
	output := failure(t, exec.Command(os.Args[0], "-test.run", "^TestVictim$"))
	replay := regexp.MustCompile(`replay: +(LOCKPICK_REPLAY=.*)`).FindStringSubmatch(output)
	if replay == nil || !strings.Contains(output, "--- FAIL: TestVictim/holder-partition") || !strings.Contains(output, "a is cut off") {
		t.Fatalf("no subtest, story or replay in:\n%s", output)
	}
	if again := failure(t, exec.Command("sh", "-c", replay[1])); !strings.Contains(again, "zk-deaf/exclusion/") {
		t.Errorf("the replay printed:\n%s", again)
	}
}

func TestMissingServerFailsWithTheInstallCommand(t *testing.T) {
	output := failure(t, exec.Command(os.Args[0], "-test.run", "^TestVictim$"), "JAVA_HOME="+t.TempDir(), "DOCKER_HOST=unix://"+t.TempDir()+"/none")
	if !strings.Contains(output, "To install it") {
		t.Errorf("the test printed:\n%s", output)
	}
}
