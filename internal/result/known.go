package result

import (
	"bufio"
	"fmt"
	"os"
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
			return nil, fmt.Errorf("%s:%d: %.80q is not a finding's id, such as my-lock/orphan/acquire-error", path, line, id)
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
func (k Known) Lacks(v checker.Violation) bool { return !slices.Contains(k, strings.ToLower(v.ID)) }

// Fixed lists the accepted findings that no run met, of recipes whose runs all reached a verdict.
func (k Known) Fixed(runs []Run) (fixed []string) {
	for _, id := range k {
		ran, met := false, false
		for _, run := range runs {
			if strings.HasPrefix(id, strings.ToLower(run.Recipe)+"/") {
				ran = true
				met = met || run.Verdict == checker.Inconclusive || run.Search != nil && !run.Search.Whole() ||
					slices.ContainsFunc(run.Violations, func(v Violation) bool { return strings.EqualFold(v.ID, id) })
			}
		}
		if ran && !met {
			fixed = append(fixed, id)
		}
	}
	return fixed
}
