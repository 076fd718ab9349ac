package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockpick/lockpick/internal/result"
)

// The tests run the test binary as the program, so that the race detector watches it too.
const asProgram = "LOCKPICK_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == asDriver {
		serveWithFlaw(os.Args[2], append(os.Args, "redis")[3])
		return
	}
	if len(os.Args) > 2 && os.Args[1] == asTestLock {
		serveTestLock(os.Args[2])
		return
	}
	if len(os.Args) > 3 && os.Args[1] == asGoTest {
		goTest(os.Args[2], os.Args[3], os.Args[4:])
	}
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// session is a user in a folder of their own, with their own place for temporary files.
type session struct {
	testing.TB
	dir, tmp string
	env      []string
}

func newSession(t testing.TB) *session { return &session{TB: t, dir: t.TempDir(), tmp: t.TempDir()} }

func (s *session) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	s.must(err)
	cmd := exec.Command(self, args...)
	cmd.Dir = s.dir
	cmd.Env = append(append(os.Environ(), asProgram+"=1", "GITHUB_STEP_SUMMARY=", "TMPDIR="+s.tmp, "GORACE=halt_on_error=1 atexit_sleep_ms=0"), s.env...)
	return cmd
}

func (s *session) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// run fails the test unless the program exits with the code and leaves nothing temporary.
func (s *session) run(code int, args ...string) (stdout, stderr string) {
	s.Helper()
	var out, errs bytes.Buffer
	cmd := s.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		s.Fatal(err)
	}
	if got := cmd.ProcessState.ExitCode(); got != code {
		s.Fatalf("lockpick %s: exit %d, want %d\n%s\n%s", strings.Join(args, " "), got, code, &errs, surprises(out.String()))
	}
	if left, _ := os.ReadDir(s.tmp); len(left) > 0 {
		s.Errorf("left behind: %v", left)
	}
	return out.String(), errs.String()
}

// surprises cuts a JSON result down to the runs that did not end as expected.
func surprises(stdout string) string {
	var r result.Result
	if json.Unmarshal([]byte(stdout), &r) != nil {
		return stdout
	}
	var text strings.Builder
	for _, run := range r.Runs {
		if run.Outcome() != "pass" {
			data, _ := json.MarshalIndent(run, "", " ")
			text.Write(data)
		}
	}
	return text.String()
}

func (s *session) result(code int, args ...string) (r result.Result) {
	s.Helper()
	stdout, _ := s.run(code, append(args, "--json")...)
	s.must(json.Unmarshal([]byte(stdout), &r))
	return r
}

func (s *session) write(name, text string) string {
	s.must(os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
	return name
}

func (s *session) read(name string) string {
	s.Helper()
	data, err := os.ReadFile(filepath.Join(s.dir, name))
	s.must(err)
	return string(data)
}

func (s *session) contains(text string, wants ...string) {
	s.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			s.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func (s *session) testdata(pattern string) []string {
	s.Helper()
	pattern, err := filepath.Abs(filepath.Join("testdata", pattern))
	s.must(err)
	files, _ := filepath.Glob(pattern)
	if len(files) == 0 {
		s.Fatalf("nothing matches %s", pattern)
	}
	return files
}
