package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockpick/lockpick/internal/result"
)

// The parts of the terminal's output that the HTML page lays out in its own way.

// Facts are what a run did, and the settings that its verdict holds under.
func Facts(run result.Run) string {
	facts := slices.Concat(counts(run), settings(run.Settings))
	if run.Scenario != "" {
		facts = append(facts, fmt.Sprint("seed ", run.Seed))
	}
	return strings.Join(facts, ", ")
}

// Expectation says what a run was to break, and whether it did. It is empty if it was to pass.
func Expectation(run result.Run) string { return strings.TrimSpace(expectation(run)) }

// Coverage tells how much a search tried, as lines.
func Coverage(s *result.Search) []string { return coverage(s) }

// CellText is a comparison's verdict on one scenario with one recipe.
func CellText(cell result.Cell) string { return cellText(cell) }

// Footnotes are a comparison's settings, its method and what it did not test.
func Footnotes(c *result.Comparison) []string { return footnotes(c) }

// Chart is one cost of every recipe in a comparison.
type Chart struct {
	Name string
	Bars []Bar
}

// Bar is one recipe's cost.
type Bar struct {
	Recipe, Text string
	Percent      float64 // of the largest in its chart
}

// Charts are the rows of a comparison's lower half.
func Charts(c *result.Comparison) (charts []Chart) {
	for _, cost := range costs {
		largest := 0.0
		for _, r := range c.Recipes {
			if value := cost.of(r); value != nil {
				largest = max(largest, *value)
			}
		}
		chart := Chart{Name: cost.Name}
		for _, r := range c.Recipes {
			bar := Bar{Recipe: r.Recipe, Text: cost.text(r)}
			if value := cost.of(r); value != nil && largest > 0 {
				bar.Percent = 100 * *value / largest
			}
			chart.Bars = append(chart.Bars, bar)
		}
		charts = append(charts, chart)
	}
	return charts
}
