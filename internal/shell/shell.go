// Package shell writes commands that a shell reads as they were meant.
package shell

import (
	"regexp"
	"strings"
)

var bare = regexp.MustCompile(`^[\w./:=@%+,-]+$`)

// Join quotes each word that needs it.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !bare.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
