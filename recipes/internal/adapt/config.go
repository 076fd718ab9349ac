package adapt

import "github.com/lockpick/lockpick/recipes"

// Permits is how many permits a semaphore under test has: one, unless the harness says.
func Permits(config recipes.Config) int { return max(config.Permits, 1) }

// Resources are the paths of a multi-lock under test: the resource alone, unless the harness says.
func Resources(config recipes.Config) []string {
	if len(config.Resources) == 0 {
		return []string{config.Resource}
	}
	return config.Resources
}
