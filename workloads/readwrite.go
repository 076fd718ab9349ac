package workloads

import "github.com/lockpick/lockpick/recipes"

func (w *worker) readWriteRound() bool {
	defer w.releaseAll()
	if w.Float64() < w.group.Scenario.Workload.Reads {
		return w.section(recipes.Read)
	}
	if !w.section(recipes.Write) {
		return false
	}
	if w.oneIn(5) && w.group.Recipe.Makes(recipes.Downgrade) && w.reenter(recipes.Read) {
		w.release(recipes.Write)
		w.work(recipes.Read)
	}
	return true
}
