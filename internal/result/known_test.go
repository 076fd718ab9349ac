package result

import (
	"maps"
	"slices"
	"testing"

	"github.com/lockpick/lockpick/checker"
)

func TestFormerIDsAreAcceptedAndRenamed(t *testing.T) {
	left := checker.Violation{ID: "r/orphan/left-by-release", FormerIDs: []string{"r/orphan/release-ok"}}
	freed := checker.Violation{ID: "r/ownership/freed-by-del", FormerIDs: []string{"r/exclusion/acquire-ok"}}
	runs := []Run{{Recipe: "r", Verdict: checker.Fail, Violations: []Violation{{Violation: left}, {Violation: freed}}}}
	known := Known{"r/orphan/release-ok", "r/exclusion/holding-ok", "r/progress/idle-ok"}

	if known.Lacks(left) || !known.Lacks(freed) {
		t.Error("a former id must accept the finding that had it, and no other")
	}
	want := map[string][]string{"r/orphan/release-ok": {left.ID}, "r/exclusion/holding-ok": {freed.ID}}
	if got := known.Renamed(runs); !maps.EqualFunc(got, want, slices.Equal) {
		t.Errorf("renamed %v, want %v", got, want)
	}
	if got := known.Fixed(runs); !slices.Equal(got, []string{"r/progress/idle-ok"}) {
		t.Errorf("fixed: %v", got)
	}
}
