package report

import "github.com/lockpick/lockpick/internal/result"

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
