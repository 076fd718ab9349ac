package checker

import (
	"slices"

	"github.com/lockpick/lockpick/recipes"
)

// Judgement is what a history shows of one guarantee.
type Judgement string

// The judgements.
const (
	Held      Judgement = "held" // it could have broken, and did not
	Broken    Judgement = "broken"
	NotJudged Judgement = "not judged"
)

// exercise notes that the history has had a chance to break the guarantee.
func (j judge) exercise() { j.watchers[j.index].exercised = true }

// exercisePromise notes the same of a promise.
func (j judge) exercisePromise(p recipes.Promise) {
	if !slices.Contains(j.exercised, p) {
		j.exercised = append(j.exercised, p)
	}
}

// judgeEach says what became of each guarantee that applies, and why some were not judged.
func (t *trial) judgeEach(report *Report) {
	report.Judged, report.NotJudged, report.Exercised = map[string]Judgement{}, map[string]string{}, t.exercised
	for i, w := range t.watchers {
		g := guarantees[i]
		is := func(v Violation) bool { return v.Guarantee == g.name }
		why := ""
		switch {
		case slices.ContainsFunc(report.Violations, is):
			report.Judged[g.name] = Broken
			continue
		case !w.exercised && (w.idle() || !g.appliesTo(t.terms.Kind) || g.needs == ""):
			continue
		case slices.ContainsFunc(report.Suspects, is):
			why = "it seems broken, which is not confirmed"
		case report.Starved:
			why = "the machine fell behind"
		case !w.exercised:
			why = "it needs " + g.needs
		default:
			report.Judged[g.name] = Held
			continue
		}
		report.Judged[g.name], report.NotJudged[g.name] = NotJudged, why
	}
}
