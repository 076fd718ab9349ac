package workloads

import "github.com/lockpick/lockpick/recipes"

// electionRound campaigns, leads and resigns. A leader that is deposed may stand again first.
func (w *worker) electionRound() (led bool) {
	defer w.releaseAll()
	for w.take(recipes.Write) {
		led = true
		w.work(recipes.Write)
		if h := w.hold(recipes.Write); h == nil || !h.over.Load() || w.oneIn(2) {
			break
		}
	}
	return led
}
