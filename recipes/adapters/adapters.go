// Package adapters lists other people's Go locks as locks under test. The libraries are unmodified,
// and each adapter knows only what its library tells a careful user.
package adapters

import "github.com/lockpick/lockpick/recipes"

// Recipes returns a recipe for each library.
func Recipes() []recipes.Recipe {
	return []recipes.Recipe{goZooKeeper(), redsyncRecipe(), redislockRecipe()}
}
