package result

import (
	"slices"

	"github.com/lockpick/lockpick/checker"
)

// weakestFirst orders judgements by how much they show.
var weakestFirst = []checker.Judgement{checker.NotJudged, checker.Held, checker.Broken}

// Judge takes in what a trial or a shard has shown of a guarantee. The strongest judgement stands.
func (r *Run) Judge(guarantee string, j checker.Judgement, whyNot string) {
	if r.Judged == nil {
		r.Judged = map[string]checker.Judgement{}
	}
	if r.NotJudged == nil {
		r.NotJudged = map[string]string{}
	}
	if slices.Index(weakestFirst, j) <= slices.Index(weakestFirst, r.Judged[guarantee]) {
		return
	}
	r.Judged[guarantee] = j
	if j == checker.NotJudged {
		r.NotJudged[guarantee] = whyNot
	} else {
		delete(r.NotJudged, guarantee)
	}
}

// Guarantees lists those with a judgement, in the checker's order.
func (r Run) Guarantees(j checker.Judgement) (names []string) {
	for _, g := range checker.Guarantees() {
		if r.Judged[g.Name] == j {
			names = append(names, g.Name)
		}
	}
	return names
}
