package report

import (
	"regexp"
	"strings"

	"github.com/lockpick/lockpick/internal/result"
)

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#!$@]")

// escape keeps text from being read as Markdown or HTML.
func escape(text string) string { return markup.ReplaceAllString(plain(text), `\$0`) }

func markdownTable(rows [][]box) string {
	var text strings.Builder
	for i, row := range rows {
		for _, b := range row {
			text.WriteString("| " + escape(b.text) + " ")
		}
		if text.WriteString("|\n"); i == 0 {
			text.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return text.String()
}

// ComparisonMarkdown is the table as Markdown.
func ComparisonMarkdown(c *result.Comparison) string {
	text := markdownTable(grid(c)) + "\n"
	for _, line := range Footnotes(c) {
		text += "- " + escape(line) + "\n"
	}
	return text
}
