package workloads

import (
	"errors"
	"fmt"

	"github.com/lockpick/lockpick/recipes"
)

// shield turns a panic in a recipe into an error.
func shield(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("%w: %v", recipes.ErrPanic, value)
		}
	}()
	return f()
}

func isPanic(err error) bool { return errors.Is(err, recipes.ErrPanic) }
