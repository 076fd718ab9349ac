package report

import (
	"bytes"
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/result"
)

const awkwardText = "</failure>]]> & | <b>\x00\x1b[2J\xff\ufffe\n```\n# title"

func gateRun(expected string, verdict checker.Verdict, known ...bool) result.Run {
	run := result.Run{Scenario: "s", Recipe: "mine", Expected: expected, Verdict: verdict}
	for _, known := range known {
		run.Violations = append(run.Violations, result.Violation{Known: known, Command: "lockpick run replay.yaml", Violation: checker.Violation{
			ID: "mine/orphan/acquire-ok", Guarantee: "orphan", Message: awkwardText, Story: []checker.Line{{Who: "a", Text: "loses a reply " + awkwardText}},
		}})
	}
	return run
}

func TestJUnitAgreesWithTheVerdict(t *testing.T) {
	of := func(runs ...result.Run) result.Result { return result.New(runs, 1, 0) }
	search := func(run result.Run, doubts ...string) result.Result {
		run.Search, run.Doubts = &result.Search{}, doubts
		return of(run)
	}
	pass, broken := gateRun("pass", checker.Pass), gateRun("pass", checker.Fail, false)
	for name, test := range map[string]struct {
		result result.Result
		want   [3]int // cases, failures, errors
	}{
		"repeats":               {of(pass, pass, broken), [3]int{3, 1, 0}},
		"expected":              {of(gateRun("orphan", checker.Fail, false)), [3]int{1, 0, 0}},
		"expected in vain":      {of(gateRun("orphan", checker.Pass)), [3]int{1, 1, 0}},
		"known":                 {of(gateRun("pass", checker.Fail, true)), [3]int{1, 0, 0}},
		"inconclusive":          {of(gateRun("pass", checker.Inconclusive)), [3]int{1, 0, 1}},
		"interrupted":           {result.New([]result.Run{pass}, 1, 0, "interrupted"), [3]int{2, 0, 1}},
		"clean search":          {search(pass), [3]int{1, 0, 0}},
		"search":                {search(gateRun("pass", checker.Fail, true, false, false)), [3]int{4, 2, 0}},
		"short search of known": {search(gateRun("pass", checker.Fail, true), "out of time"), [3]int{2, 0, 1}},
		"comparison":            {result.Result{Runs: []result.Run{broken}, Comparison: &result.Comparison{}}, [3]int{1, 0, 0}},
	} {
		var text bytes.Buffer
		var read struct {
			Suite junitSuite `xml:"testsuite"`
		}
		if err := JUnit(&text, test.result); err != nil {
			t.Fatal(err)
		}
		if err := xml.Unmarshal(text.Bytes(), &read); err != nil {
			t.Fatal(name, err)
		}
		if got := [3]int{read.Suite.Tests, read.Suite.Failures, read.Suite.Errors}; got != test.want {
			t.Errorf("%s: %v, want %v\n%s", name, got, test.want, &text)
		}
		names := map[string]bool{}
		for _, c := range read.Suite.Cases {
			names[c.Name] = true
			for _, want := range []string{"loses a reply </failure>]]> &", "lockpick run replay.yaml"} {
				if c.Failure != nil && len(test.result.Runs[len(test.result.Runs)-1].Violations) > 0 && !strings.Contains(c.Failure.Detail, want) {
					t.Errorf("%s: %q is not in %q", name, want, c.Failure.Detail)
				}
			}
		}
		if len(names) != test.want[0] {
			t.Errorf("%s: the cases are named %v", name, names)
		}
	}
}

func TestSummariesAreAppendedAsTextWithinTheLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "summary.md")
	add := func(runs ...result.Run) string {
		if err := AppendSummary(path, result.New(runs, 1, 0)); err != nil {
			t.Fatal(err)
		}
		text, _ := os.ReadFile(path)
		return string(text)
	}
	broken := gateRun("pass", checker.Fail, false)
	first := add(broken)
	for _, want := range []string{"## lockpick: FAIL", `\& \| \<b\>`, "\n``````text\n", "lockpick run replay.yaml"} {
		if !strings.Contains(first, want) || strings.ContainsAny(first, "\x00\x1b") || strings.Contains(first, "\n# title") {
			t.Fatalf("want %q, and no control characters or headings of the user's, in:\n%s", want, first)
		}
	}
	for range 2 {
		all := add(slices.Repeat([]result.Run{broken}, 4000)...)
		if len(all) > summaryLimit || !strings.HasPrefix(all, first) || !strings.HasSuffix(all, cutShort) || strings.Count(all, "\n``````")%2 != 0 {
			t.Errorf("%d bytes, which end in %q", len(all), all[len(all)-200:])
		}
	}
}
