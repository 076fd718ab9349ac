package report

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/measure"
	"github.com/lockpick/lockpick/internal/result"
)

// cost is one row of a comparison's lower half.
type cost struct {
	Name   string
	Format string
	of     func(result.Contender) *float64
}

func speed(pick func(*measure.Measures) float64) func(result.Contender) *float64 {
	return func(c result.Contender) *float64 {
		if c.Speed == nil {
			return nil
		}
		return new(pick(c.Speed))
	}
}

var costs = []cost{
	{"handoffs a second", "%.0f", speed(func(m *measure.Measures) float64 { return m.HandoffsPerSecond })},
	{"acquire p50", "%.2f ms", speed(func(m *measure.Measures) float64 { return m.AcquireP50 })},
	{"acquire p99", "%.2f ms", speed(func(m *measure.Measures) float64 { return m.AcquireP99 })},
	{"messages a handoff", "%.1f", speed(func(m *measure.Measures) float64 { return m.MessagesPerHandoff })},
	{"wake-ups a handoff", "%.1f", speed(func(m *measure.Measures) float64 { return m.WakeupsPerHandoff })},
	{"fairness", "%.2f", speed(func(m *measure.Measures) float64 { return m.Fairness })},
	{"unavailable: failover", "%.0f ms", func(c result.Contender) *float64 { return c.AfterFailover }},
	{"unavailable: holder dies", "%.0f ms", func(c result.Contender) *float64 { return c.AfterHolderDeath }},
}

func (c cost) text(contender result.Contender) string {
	if value := c.of(contender); value != nil {
		return fmt.Sprintf(c.Format, *value)
	}
	return "not measured"
}

// box is a cell of a table, and the verdict that colours it, if any.
type box struct {
	text    string
	verdict checker.Verdict
}

// CellText is a comparison's verdict on one scenario with one recipe.
func CellText(cell result.Cell) string {
	switch {
	case cell.Lacks != "":
		return "n/a: no " + cell.Lacks
	case cell.Verdict == checker.Fail:
		return "FAIL " + strings.Join(cell.Broke, ", ")
	case cell.Verdict == checker.Pass && cell.LostUpdates > 0:
		return "pass, " + Count(cell.LostUpdates, "lost update")
	}
	return cmp.Or(string(cell.Verdict), "not run")
}

// grid lays a comparison out with a column for each recipe. An empty row parts its halves.
func grid(c *result.Comparison) (rows [][]box) {
	add := func(name string, fill func(result.Contender) box) {
		row := []box{{text: plain(name)}}
		for _, contender := range c.Recipes {
			row = append(row, fill(contender))
		}
		rows = append(rows, row)
	}
	add("", func(r result.Contender) box { return box{text: plain(r.Recipe)} })
	for i, name := range c.Scenarios {
		add(name, func(r result.Contender) box { return box{CellText(r.Cells[i]), r.Cells[i].Verdict} })
	}
	add("", func(result.Contender) box { return box{} })
	for _, cost := range costs {
		add(cost.Name, func(r result.Contender) box { return box{text: cost.text(r)} })
	}
	return rows
}

// Footnotes are the settings, the method and what was not tested, as lines.
func Footnotes(c *result.Comparison) (lines []string) {
	for _, r := range c.Recipes {
		lines = append(lines, plain(r.Recipe+": "+strings.Join(settings(r.Settings), ", ")))
	}
	lines = append(lines, c.Method...)
	return append(lines, "a lost update in a pass is a stale holder's write, which a fencing token would have stopped",
		"not tested: "+strings.Join(c.NotTested, "; "))
}

// Comparison prints the table.
func (t *Terminal) Comparison(c *result.Comparison) {
	rows := grid(c)
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, b := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(b.text))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, b := range row {
			text := b.text
			if b.verdict != "" {
				text = t.paint(verdictStyles[b.verdict], text)
			}
			line.WriteString(text + strings.Repeat(" ", 2+widths[i]-utf8.RuneCountInString(b.text)))
		}
		t.printf("%s\n", strings.TrimRight(line.String(), " "))
	}
	t.printf("\n")
	for _, line := range Footnotes(c) {
		t.printf("%s\n", t.paint(faint, line))
	}
}
