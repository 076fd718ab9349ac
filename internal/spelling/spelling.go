// Package spelling matches a name that a person typed to a known one, or suggests the nearest.
package spelling

import (
	"fmt"
	"slices"
	"strings"
)

// Find returns the known name that equals name in any letter case. Otherwise its error calls name
// an unknown what, and offers the nearest known name or, when none is near, all of them.
func Find(what, name string, known []string) (string, error) {
	if proper, ok := Lookup(name, known); ok {
		return proper, nil
	}
	unknown := fmt.Sprintf("unknown %s %.60q", what, name)
	if nearest, ok := Nearest(name, known); ok {
		return "", fmt.Errorf("%s; did you mean %q?", unknown, nearest)
	}
	if len(known) == 0 {
		return "", fmt.Errorf("%s; there are none", unknown)
	}
	return "", fmt.Errorf("%s; choose from %s", unknown, strings.Join(known, ", "))
}

// Lookup returns the known name that equals name in any letter case. An exact match comes first.
func Lookup(name string, known []string) (string, bool) {
	if slices.Contains(known, name) {
		return name, true
	}
	for _, candidate := range known {
		if strings.EqualFold(name, candidate) {
			return candidate, true
		}
	}
	return "", false
}

// Nearest returns the known name that the fewest edits turn name into, the earlier of two that
// tie. It must keep half of the longer name, or else start with name, as an abbreviation does.
func Nearest(name string, known []string) (string, bool) {
	typed := []rune(strings.ToLower(name))
	nearest, fewest := "", -1
	for _, candidate := range known {
		proper := []rune(strings.ToLower(candidate))
		if len(typed) > 2*len(proper) {
			continue // it cannot be near, and may be a whole file long
		}
		n := edits(typed, proper)
		abbreviates := len(typed) >= 3 && strings.HasPrefix(string(proper), string(typed))
		near := abbreviates || 2*n <= max(len(typed), len(proper))
		if near && (fewest < 0 || n < fewest) {
			nearest, fewest = candidate, n
		}
	}
	return nearest, fewest >= 0
}

// Slip returns the known name that one edit at most turns name into. Any letter is that close to a
// name of one letter, so those do not count.
func Slip(name string, known []string) (string, bool) {
	typed := []rune(strings.ToLower(name))
	for _, candidate := range known {
		proper := []rune(candidate)
		// One edit leaves the length nearly as it is, and one of the ends alone.
		if n, m := len(typed), len(proper); m > 1 && max(n-m, m-n) <= 1 && (m == 2 || typed[0] == proper[0] || typed[n-1] == proper[m-1]) && edits(typed, proper) <= 1 {
			return candidate, true
		}
	}
	return "", false
}

// edits counts the insertions, deletions, replacements and swaps of neighbours between a and b.
func edits(a, b []rune) int {
	cost := make([][]int, len(a)+1)
	for i := range cost {
		cost[i] = make([]int, len(b)+1)
		for j := range cost[i] {
			switch {
			case i == 0 || j == 0:
				cost[i][j] = i + j
			case a[i-1] == b[j-1]:
				cost[i][j] = cost[i-1][j-1]
			default:
				cost[i][j] = 1 + min(cost[i-1][j], cost[i][j-1], cost[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					cost[i][j] = min(cost[i][j], 1+cost[i-2][j-2])
				}
			}
		}
	}
	return cost[len(a)][len(b)]
}
