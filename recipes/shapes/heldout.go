package shapes

import "github.com/lockpick/lockpick/recipes"

// heldOutAbout says nothing of a shape, so that a listing does not give it away.
const heldOutAbout = "a sound lock that is kept as a blind test of the harness"

// heldOut returns the shapes that the harness was not written against.
func heldOut() []recipes.Recipe {
	return []recipes.Recipe{h1(), h2(), h3(), h4(), h5()}
}
