// Package checker judges a history. The verdict is a pure function of the events, so a saved
// history gives the verdict of the run that wrote it.
package checker

import (
	"slices"
	"time"

	"github.com/lockpick/lockpick/recipes"
)

// Verdict says whether the guarantees held.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
)

// Options change how a history is judged.
type Options struct {
	// Strict judges by Knossos's mutex: the lock never expires, so only a release that did or may
	// have happened frees it.
	Strict bool
	// Permits is how many may hold at once. Zero takes the header's, or else one.
	Permits int
}

// Report is the judgement of one history.
type Report struct {
	Verdict Verdict
	// Violations has one entry for each ID and guarantee, earliest first.
	Violations []Violation
	// Suspects are violations that count only once they recur on a quiet machine.
	Suspects []Violation
	// Doubts are the reasons, as phrases, why the history cannot pass.
	Doubts  []string
	Starved bool
	// Strained says that the machine was slow enough to explain a suspect or a doubt.
	Strained bool
	// Unfinished marks a history that stops before its run did.
	Unfinished bool
	// Judged has each guarantee that applies, and NotJudged the reason for those that were not.
	Judged    map[string]Judgement
	NotJudged map[string]string
	// Exercised lists the promises that the history has had a chance to break.
	Exercised []recipes.Promise
	// Warnings are no violations, but worth a look. Notes say what did not apply.
	Warnings, Notes []string
	Counts
}

// Counts says how much a history shows.
type Counts struct {
	Operations      int `json:"operations"`        // acquires and releases invoked
	Holds           int `json:"holds"`             // holds that got a yes, or other kinds' calls that succeeded; no probes
	HoldsAfterFault int `json:"holds_after_fault"` // those of them granted after the last fault fired
	Faults          int `json:"faults"`            // faults that fired
	ExcusedOverlaps int `json:"excused_overlaps"`
	LostUpdates     int `json:"lost_updates"`
	FencedWrites    int `json:"fenced_writes"` // stale writes that the guarded resource refused
}

// Plus adds two counts.
func (c Counts) Plus(o Counts) Counts {
	return Counts{
		c.Operations + o.Operations, c.Holds + o.Holds, c.HoldsAfterFault + o.HoldsAfterFault, c.Faults + o.Faults,
		c.ExcusedOverlaps + o.ExcusedOverlaps, c.LostUpdates + o.LostUpdates, c.FencedWrites + o.FencedWrites,
	}
}

// Violation is one broken guarantee.
type Violation struct {
	// ID is the same for all that one bug brings about: the recipe and the mechanism, as in
	// "go-zookeeper/orphan/left-by-failed-acquire". With no witness, the guarantee, the victim's call and
	// its outcome stand in for the mechanism.
	ID string `json:"id"`
	// FormerIDs are those that it would have had with no witness, as in a history of format 1.
	FormerIDs []string `json:"former_ids,omitempty"`
	Guarantee string   `json:"guarantee"`
	// Message is one sentence: who did what, and after which fault.
	Message string        `json:"message"`
	Time    time.Duration `json:"time"`  // when in the history it first broke
	Count   int           `json:"count"` // how often it broke
	Story   []Line        `json:"story"`
	// Proved says that one history shows it beyond doubt: it rests on no timing.
	Proved bool `json:"proved,omitempty"`
}

// Outranks reports whether the violation tells more of its cause than another of the same ID.
func (v Violation) Outranks(o Violation) bool {
	return slices.Index(mostTellingLast, v.Guarantee) > slices.Index(mostTellingLast, o.Guarantee)
}

// mostTellingLast orders the guarantees that one mechanism can break.
var mostTellingLast = []string{"progress", orphan, "validity", "freshness", "fencing", "notice", "exclusion", "ownership", "reentrancy", release}

// Line is one line of a violation's story.
type Line struct {
	Time time.Duration `json:"time"`
	Who  string        `json:"who"` // a client's name, or empty for a fault on servers
	Text string        `json:"text"`
	// Fault marks the line on which a fault fires or heals.
	Fault bool `json:"fault,omitempty"`
}
