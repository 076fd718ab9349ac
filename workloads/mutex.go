package workloads

import "github.com/lockpick/lockpick/recipes"

func (w *worker) mutexRound() bool {
	defer w.releaseAll()
	return w.section(recipes.Write)
}

// section takes the lock and works, now and then entering it a second time.
func (w *worker) section(mode recipes.Mode) bool {
	if !w.take(mode) {
		return false
	}
	if w.oneIn(10) && w.group.Recipe.Makes(recipes.Reentrant) && w.reenter(mode) {
		w.release(mode)
	}
	w.work(mode)
	return true
}

// reenter acquires a lock that the client already has the right to.
func (w *worker) reenter(mode recipes.Mode) bool {
	granted, _ := w.acquire(attempt{mode: mode, timeout: w.group.Bound + slack})
	return granted
}
