package report

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/result"
)

const (
	// summaryLimit is the most that GitHub takes from one step. It drops a longer summary whole.
	summaryLimit = 1 << 20
	// mostRows keeps the table readable, and leaves the room to the stories.
	mostRows = 100
	cutShort = "Some of the summary is left out for want of room; result.json has it all.\n\n"
)

// AppendSummary adds a result, as Markdown, to the file of a GitHub step's summary.
func AppendSummary(path string, r result.Result) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		_, err = file.WriteString(fit(summaryBlocks(r), summaryLimit-int(info.Size())))
	}
	return errors.Join(err, file.Close())
}

// fit joins the blocks that there is room for. None is split, so no fence stays open.
func fit(blocks []string, room int) string {
	if room -= len(cutShort); room < 0 {
		return ""
	}
	var text strings.Builder
	var ending string
	for _, block := range blocks {
		if text.Len()+len(block) > room {
			ending = cutShort
		} else {
			text.WriteString(block)
		}
	}
	return text.String() + ending
}

func summaryBlocks(r result.Result) []string {
	blocks := []string{fmt.Sprintf("\n## lockpick: %s\n\n", strings.ToUpper(string(r.Verdict)))}
	cases, worstFirst := gateCases(r), []checker.Verdict{checker.Fail, checker.Inconclusive, checker.Pass}
	slices.SortStableFunc(cases, func(a, b gateCase) int {
		return slices.Index(worstFirst, a.outcome) - slices.Index(worstFirst, b.outcome)
	})
	if r.Comparison != nil {
		blocks = append(blocks, ComparisonMarkdown(r.Comparison)+"\n")
	} else {
		blocks = append(blocks, caseTable(cases))
	}
	for _, line := range Renamings(r.Renamed) {
		blocks = append(blocks, escape(line)+"\n\n")
	}
	for _, id := range r.Fixed {
		blocks = append(blocks, "Known, but not seen this time: "+escape(id)+"\n\n")
	}
	for _, c := range cases {
		if c.outcome != checker.Pass {
			blocks = append(blocks, "### "+escape(c.name)+"\n\n"+fenced(c.detail))
		}
	}
	return blocks
}

func caseTable(cases []gateCase) string {
	rows := [][]box{{{text: "Outcome"}, {text: "Recipe"}, {text: "Case"}, {text: "What happened"}}}
	for _, c := range cases[:min(len(cases), mostRows)] {
		rows = append(rows, []box{{text: strings.ToUpper(string(c.outcome))}, {text: c.recipe}, {text: c.name}, {text: fmt.Sprintf("%.500s", c.message)}})
	}
	table := markdownTable(rows) + "\n"
	if more := len(cases) - mostRows; more > 0 {
		table += "And " + Count(more, "more case") + ".\n\n"
	}
	return table
}

// fenced makes a code block that nothing in the text can close.
func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + "text\n" + text + "\n" + fence + "\n\n"
}
