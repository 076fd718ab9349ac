// Package sound lists the recipes of package zk as locks under test. Each is expected to keep every
// guarantee.
package sound

import "github.com/lockpick/lockpick/recipes"

// Recipes returns our recipes.
func Recipes() []recipes.Recipe {
	return []recipes.Recipe{
		zkFair(), zkHerd(), zkReadWrite(), zkSemaphore(), zkMulti(), zkLatch(), zkSelector(), zkCounter(), zkRegistry(),
		redisPlain(), redisWait(),
	}
}
