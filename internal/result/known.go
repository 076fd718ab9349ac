package result

import (
	"bufio"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lockpick/lockpick/checker"
)

// Known is the ids of accepted findings, in lower case.
type Known []string

var findingID = regexp.MustCompile(`^\S+/[a-z-]+$`)

// LoadKnown reads an id a line; "#" starts a comment. No path means none.
func LoadKnown(path string) (known Known, err error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	line := 1
	for ; lines.Scan(); line++ {
		id, _, _ := strings.Cut(lines.Text(), "#")
		switch id = strings.ToLower(strings.TrimSpace(id)); {
		case id == "":
		case !findingID.MatchString(id):
			return nil, fmt.Errorf("%s:%d: %.80q is not a finding's id, such as my-lock/orphan/left-by-release", path, line, id)
		default:
			known = append(known, id)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", path, line, err)
	}
	return known, nil
}

// Lacks reports whether a violation is a new one.
func (k Known) Lacks(v checker.Violation) bool {
	return !slices.ContainsFunc(k, func(id string) bool { return names(id, v) })
}

// names reports whether an id is a violation's, or one that it had formerly.
func names(id string, v checker.Violation) bool {
	return strings.EqualFold(id, v.ID) || slices.ContainsFunc(v.FormerIDs, func(former string) bool { return strings.EqualFold(id, former) })
}

// formerID matches an id that ends in a call and its outcome.
var formerID = regexp.MustCompile(`-(ok|refused|error|pending)$`)

// Renamed finds, for each id of the former kind, the findings that it may stand for: those that would have
// had it, or else those of its recipe that broke its guarantee.
func (k Known) Renamed(runs []Run) map[string][]string {
	renamed := map[string][]string{}
	for _, id := range k {
		var exact, alike []string
		for _, run := range runs {
			for _, v := range run.Violations {
				switch {
				case !formerID.MatchString(id) || len(v.FormerIDs) == 0:
				case names(id, v.Violation):
					exact = union(exact, []string{v.ID})
				case slices.ContainsFunc(v.FormerIDs, func(former string) bool { return strings.EqualFold(path.Dir(former), path.Dir(id)) }):
					alike = union(alike, []string{v.ID})
				}
			}
		}
		if len(exact) == 0 {
			exact = alike
		}
		if len(exact) > 0 {
			renamed[id] = exact
		}
	}
	return renamed
}

// Fixed lists the accepted findings that no run met, of recipes whose runs all reached a verdict.
func (k Known) Fixed(runs []Run) (fixed []string) {
	renamed := k.Renamed(runs)
	for _, id := range k {
		ran, met := false, renamed[id] != nil
		for _, run := range runs {
			if strings.HasPrefix(id, strings.ToLower(run.Recipe)+"/") {
				ran = true
				met = met || run.Verdict == checker.Inconclusive || run.Search != nil && !run.Search.Whole() ||
					slices.ContainsFunc(run.Violations, func(v Violation) bool { return names(id, v.Violation) })
			}
		}
		if ran && !met {
			fixed = append(fixed, id)
		}
	}
	return fixed
}
