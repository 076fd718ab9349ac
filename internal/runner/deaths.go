package runner

import (
	"fmt"
	"sync"
)

// deaths are the exits of drivers that hosted several trials. Each trial then runs again alone, and
// the one that kills the driver again is the culprit.
type deaths struct {
	mu        sync.Mutex
	first     map[string]error // by recipe
	explained map[string]bool
}

func (d *deaths) note(recipe string, cause error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.first == nil {
		d.first = map[string]error{}
	}
	if d.first[recipe] == nil {
		d.first[recipe] = cause
	}
}

func (d *deaths) explain(recipe string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.explained == nil {
		d.explained = map[string]bool{}
	}
	d.explained[recipe] = true
}

// Unexplained reports a driver that died with no culprit. It has not passed, and no fault is to blame.
func (r *Runner) Unexplained() error {
	d := &r.deaths
	d.mu.Lock()
	defer d.mu.Unlock()
	for recipe, cause := range d.first {
		if !d.explained[recipe] {
			return fmt.Errorf("%s failed under several trials at once, and under none of them alone: %w", recipe, cause)
		}
	}
	return nil
}
