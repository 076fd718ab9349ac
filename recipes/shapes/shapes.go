// Package shapes has sound locks in the shapes that real libraries have. They differ from our own
// recipes and from each other, so a violation reported for one points at a guess in the harness.
//
// Each shape is a protocol: the few requests that take, renew and free a claim. The type lock turns
// a protocol into a recipes.Lock, and keeps the rules that make all of them sound.
package shapes

import "github.com/lockpick/lockpick/recipes"

// Recipes returns every shape.
func Recipes() []recipes.Recipe {
	return []recipes.Recipe{
		fixedTerm(), ownerHash(), blockingPop(), pubSub(), transaction(), sortedSet(), fairQueue(), marker(), tracking(),
		readerKeys(), schedulerLease(), pipelined(), sessionPerHold(), recordedLease(), slotSemaphore(),
	}
}
