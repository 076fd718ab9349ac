package result

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lockpick/lockpick/checker"
)

// Explore is the scenario's name in the run of a search.
const Explore = "explore"

// mostUnreached is the share of a search's points that it may fail to reach, and still pass.
const mostUnreached = 0.05

// Search is how much a search covered.
type Search struct {
	Depth   int      `json:"depth"`
	Shards  []Shard  `json:"shards"` // that this result has
	Scripts int      `json:"scripts"`
	Skipped []string `json:"skipped_scripts,omitempty"`
	// Planned and Done count the trials of depth 1, and Deeper those below.
	Planned  int  `json:"planned"`
	Done     int  `json:"done"`
	Deeper   int  `json:"deeper"`
	Complete bool `json:"complete"` // depth 1 was finished
	Starved  int  `json:"starved"`  // attempts that had to be made again

	Sites []*Site `json:"points"`
}

// Shard is one of several parts of a search, from 1.
type Shard struct {
	Index int `json:"index"`
	Of    int `json:"of"`
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Of) }

// ParseShard reads "I/N".
func ParseShard(text string) (s Shard, err error) {
	if _, err := fmt.Sscanf(text, "%d/%d", &s.Index, &s.Of); err != nil || s.String() != text || s.Of == 0 {
		return s, fmt.Errorf("a shard is I/N, such as 1/4, and not %q", text)
	}
	return s, nil
}

// Site is a point of a script, and what came of each fault there.
type Site struct {
	Script string           `json:"script"`
	Step   int              `json:"step"` // during or after which it lies, from 1
	Client string           `json:"client"`
	Point  string           `json:"point"`
	Faults map[string]Tally `json:"faults"`
}

func (s *Site) String() string {
	return fmt.Sprintf("%s, step %d: %s's %s", s.Script, s.Step, s.Client, s.Point)
}

// Tally counts trials by how they ended.
type Tally struct {
	Held     int `json:"held,omitempty"`
	Broke    int `json:"broke,omitempty"`
	Missed   int `json:"missed,omitempty"`    // the point was not reached, so the fault never fired
	NoTarget int `json:"no_target,omitempty"` // it was, and the fault could not hit its target
	// NotApplicable counts those in which the lock had nothing of the kind that the fault is for.
	NotApplicable int `json:"not_applicable,omitempty"`
	Inconclusive  int `json:"inconclusive,omitempty"` // the fault fired, but the trial showed too little
}

// Plus adds two tallies.
func (t Tally) Plus(o Tally) Tally {
	return Tally{
		t.Held + o.Held, t.Broke + o.Broke, t.Missed + o.Missed, t.NoTarget + o.NoTarget,
		t.NotApplicable + o.NotApplicable, t.Inconclusive + o.Inconclusive,
	}
}

// settled counts the trials that leave nothing to find out, and unsettled those that do.
func (t Tally) settled() int   { return t.Held + t.Broke + t.NotApplicable }
func (t Tally) unsettled() int { return t.Missed + t.Inconclusive }

// Total is the tally of all faults.
func (s *Site) Total() (total Tally) {
	for _, t := range s.Faults {
		total = total.Plus(t)
	}
	return total
}

// Total is the tally of all points.
func (s *Search) Total() (total Tally) {
	for _, site := range s.Sites {
		total = total.Plus(site.Total())
	}
	return total
}

// Unreached lists the points that most of their trials did not reach, or showed too little at.
func (s *Search) Unreached() []*Site {
	return slices.DeleteFunc(slices.Clone(s.Sites), func(site *Site) bool {
		t := site.Total()
		return t.unsettled() <= t.settled()+t.NoTarget
	})
}

// gaps says where a search covered too little to pass.
func (s *Search) gaps() (gaps []string) {
	if float64(len(s.Unreached())) > mostUnreached*float64(len(s.Sites)) {
		gaps = append(gaps, gap+"over 5% of the points were not reached")
	}
	byFault := map[string]Tally{}
	for _, site := range s.Sites {
		for fault, t := range site.Faults {
			byFault[fault] = byFault[fault].Plus(t)
		}
	}
	for _, fault := range slices.Sorted(maps.Keys(byFault)) {
		// A shard has too few trials of some faults to tell.
		if t := byFault[fault]; s.Whole() && (t.unsettled() > t.settled() || t.settled() == 0) {
			gaps = append(gaps, gap+"the "+fault+" fault seldom or never fired")
		}
	}
	return gaps
}

// gap starts the doubts that follow from the coverage, and so are worked out again after a merge.
const gap = "too little was covered: "

// Whole reports whether depth 1 was finished, in every shard.
func (s *Search) Whole() bool {
	return s.Complete && s.Depth > 0 && len(s.Shards) > 0 && len(s.Shards) == s.Shards[0].Of
}

// Conclude gives a search's run its verdict.
func (r *Run) Conclude() {
	r.Doubts = append(slices.DeleteFunc(r.Doubts, func(doubt string) bool { return strings.HasPrefix(doubt, gap) }), r.Search.gaps()...)
	r.Violations = append([]Violation{}, r.Violations...)
	slices.SortStableFunc(r.Violations, func(a, b Violation) int { return int(1000 * (a.FoundAfter - b.FoundAfter)) })
	switch {
	case len(r.Violations) > 0:
		r.Verdict, r.History = checker.Fail, r.Violations[0].History
	case len(r.Doubts) > 0:
		r.Verdict = checker.Inconclusive
	default:
		r.Verdict = checker.Pass
	}
}
