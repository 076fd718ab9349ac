package result

import (
	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/measure"
)

// Comparison is recipes against scenarios, and what each recipe costs.
type Comparison struct {
	Scenarios []string    `json:"scenarios"`
	Recipes   []Contender `json:"recipes"`
	// Method says how the costs were measured, and NotTested what the table says nothing about.
	Method    []string `json:"method"`
	NotTested []string `json:"not_tested"`
}

// Contender is one recipe's column. A cost is absent if it could not be measured.
type Contender struct {
	Recipe   string            `json:"recipe"`
	Cells    []Cell            `json:"cells"`    // one for each scenario
	Settings Settings          `json:"settings"` // of the run that measured its speed
	Speed    *measure.Measures `json:"speed,omitempty"`
	// AfterFailover and AfterHolderDeath are how long no one was granted the lock.
	AfterFailover    *float64 `json:"unavailable_after_failover_ms,omitempty"`
	AfterHolderDeath *float64 `json:"unavailable_after_holder_death_ms,omitempty"`
}

// Cell is one scenario with one recipe: a verdict, or what the scenario needs and did not find.
type Cell struct {
	Scenario    string          `json:"scenario"`
	Verdict     checker.Verdict `json:"verdict,omitempty"`
	Broke       []string        `json:"broke,omitempty"`
	LostUpdates int             `json:"lost_updates,omitempty"`
	Lacks       string          `json:"lacks,omitempty"`
}
