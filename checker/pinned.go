package checker

import (
	"slices"

	"github.com/anishathalye/porcupine"
)

// Porcupine keeps a set of operations for each step that it takes, so its memory is quadratic in
// the size of a chunk. It also stops at the first violation, so chunks start small after one.
const (
	smallestChunk = stride
	largestChunk  = 64 * stride
	// stride is how many marks make one operation. Their order is fixed, so nothing is lost.
	stride = 16
)

// model is a sequential specification. It returns the state after a mark, even one that it does
// not allow, and leaves the state before it unchanged.
type model[S, M any] func(S, M) (next S, allowed bool)

// decide has porcupine judge marks, chunk by chunk, and returns the state to carry over. It calls
// refused with each mark that is not allowed, and the state before it.
func decide[S, M any](step model[S, M], state S, marks []M, refused func(S, M)) S {
	for size := largestChunk; len(marks) > 0; {
		chunk := marks[:min(size, len(marks))]
		// Pinned operations allow one order only, so there is nothing to search, and the steps
		// that were taken are a prefix of the chunk.
		start, taken := state, 0
		ok := porcupine.CheckOperations(porcupine.Model{
			Init: func() any { return start },
			Step: func(before, input, _ any) (bool, any) {
				state = before.(S)
				for _, m := range input.([]M) {
					next, allowed := step(state, m)
					if !allowed {
						return false, before
					}
					state, taken = next, taken+1
				}
				return true, state
			},
			Equal: func(_, _ any) bool { return true }, // only asked of the same operations
		}, pin(chunk))

		size = min(2*size, largestChunk)
		if !ok {
			refused(state, chunk[taken])
			state, _ = step(state, chunk[taken])
			size, taken = smallestChunk, taken+1
		}
		marks = marks[taken:]
	}
	return state
}

// pin makes operations of the marks, each concurrent with no other.
func pin[M any](marks []M) (operations []porcupine.Operation) {
	for run := range slices.Chunk(marks, stride) {
		at := int64(len(operations))
		operations = append(operations, porcupine.Operation{Input: run, Call: at, Return: at})
	}
	return operations
}
