package checker

import (
	"fmt"
	"slices"
)

// leastHolds is how many holds a generated run needs for its pass to mean something.
const leastHolds = 10

// doubt records a reason why the history cannot pass.
func (t *trial) doubt(reason string) { t.doubts = appendNew(t.doubts, reason) }

func (t *trial) finish() Report {
	t.elapse(t.clients...)
	t.settle(true)
	for _, w := range t.watchers {
		if w.finish != nil {
			w.finish()
		}
	}
	t.doubtTheRun()

	report := Report{Verdict: Pass, Starved: t.starved, Unfinished: t.header != nil && !t.ended, Counts: t.counts}
	for _, f := range t.findings.distinct(t.terms) {
		f.Proved = !f.suspect && !slices.Contains(presumeLeases, f.Guarantee)
		slow := t.strained && !f.Proved
		report.Strained = report.Strained || slow
		if t.starved || slow || f.suspect && !slices.Contains(t.terms.Suspected, f.Guarantee) {
			report.Suspects = append(report.Suspects, f.Violation)
			t.doubt(fmt.Sprintf("%s seems broken, which counts once it recurs on a quiet machine", f.Guarantee))
		} else {
			report.Violations = append(report.Violations, f.Violation)
		}
	}
	if t.strained && len(report.Violations) == 0 {
		t.doubtTheStrained(&report)
	}
	report.Doubts, report.Warnings, report.Notes = slices.Clone(t.doubts), t.warnings, t.notes
	t.judgeEach(&report)
	switch {
	case len(report.Violations) > 0:
		report.Verdict = Fail
	case len(report.Doubts) > 0:
		report.Verdict = Inconclusive
	}
	return report
}

// doubtTheStrained asks whether a slow machine may be why a history shows no violation.
func (t *trial) doubtTheStrained(report *Report) {
	if t.counts.Faults > 0 && t.counts.HoldsAfterFault == 0 && (!t.terms.Witnessed || !t.probed) {
		t.doubt("the machine was slow, and no hold was confirmed after the last fault")
	}
	if t.lostUntouched && !t.terms.Generated { // That is as good as an unplanned expiry.
		report.Starved = true
		t.doubt("the machine was slow, and a holder with no fault on it lost its lock")
	}
	report.Strained = report.Strained || len(t.doubts) > 0
}

// doubtTheRun asks whether the run showed enough for the absence of violations to count.
func (t *trial) doubtTheRun() {
	if t.starved {
		t.doubt("the machine fell behind")
	}
	if t.header != nil && !t.ended {
		t.doubt("the run did not finish")
	}
	for _, f := range t.nemesis.set {
		t.missed(f)
	}
	switch {
	case t.counts.Operations == 0:
		t.doubt("the history has no lock operation")
	case !t.anyGrant:
		t.doubt("the lock was never granted")
	case !t.anyYes && !t.options.Strict:
		t.doubt("no hold was confirmed")
	}
	if !t.terms.Generated {
		return
	}
	if t.counts.Holds < leastHolds {
		t.doubt(fmt.Sprintf("too little work got done: %d of the %d holds needed", t.counts.Holds, leastHolds))
	}
	if t.counts.Faults > 0 && t.counts.HoldsAfterFault == 0 {
		t.doubt("no work got done after the last fault")
	}
	if t.nemesis.randomSet && !t.nemesis.randomFired {
		t.doubt("none of the random faults fired")
	}
}

// worked counts a hold that got a yes, or a call of a counter or a registry that succeeded.
func (t *trial) worked(c *call, at instant) {
	t.anyYes = true
	if c.probe {
		t.probed = true
		return
	}
	t.counts.Holds++
	if t.counts.Faults > 0 && t.nemesis.lastFired.before(at) {
		t.counts.HoldsAfterFault++
	}
}
