package checker

import (
	"math/bits"

	"github.com/anishathalye/porcupine"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// The oracles below share no code with the checker. They give porcupine whole histories, with each
// call free to take effect anywhere between its invocation and its return.

type plainCall struct {
	key           string
	process       history.Process
	read, acquire bool
	unknown       bool
}

type plainState struct{ readers, writers uint64 }

func plainLock(permits int) porcupine.Model {
	return porcupine.Model{
		Partition: func(all []porcupine.Operation) (parts [][]porcupine.Operation) {
			byKey := map[string][]porcupine.Operation{}
			for _, op := range all {
				key := op.Input.(plainCall).key
				byKey[key] = append(byKey[key], op)
			}
			for _, part := range byKey {
				parts = append(parts, part)
			}
			return parts
		},
		Init: func() any { return plainState{} },
		Step: func(state, input, _ any) (bool, any) {
			s, c := state.(plainState), input.(plainCall)
			me := uint64(1) << c.process
			switch {
			case !c.acquire:
				return true, plainState{s.readers &^ me, s.writers &^ me}
			case c.read:
				return s.writers == 0, plainState{s.readers | me, s.writers}
			}
			return bits.OnesCount64(s.readers|s.writers) < permits, plainState{s.readers, s.writers | me}
		},
	}
}

// plainHolds makes two operations of each hold: its acquire, and the call that last vouched for it,
// which is a check that said yes, or else a release. Holds must not nest.
func plainHolds(events []history.Event, vouches string) (operations []porcupine.Operation) {
	type use struct {
		process history.Process
		f       string
	}
	invoked := map[use]int64{}
	grants := map[history.Process]porcupine.Operation{}
	ends := map[history.Process]int{} // where in operations the present hold's end is
	for i, e := range events {
		if e.Type == history.Invoke {
			invoked[use{e.Process, e.F}] = int64(i)
			continue
		}
		op := porcupine.Operation{
			Input: plainCall{key: e.Key, process: e.Process, read: e.Mode == recipes.Read, acquire: e.F == history.Acquire},
			Call:  invoked[use{e.Process, e.F}], Return: int64(i),
		}
		switch {
		case e.Type != history.OK || e.Value == history.False:
		case e.F == history.Acquire:
			grants[e.Process], ends[e.Process] = op, 0
		case e.F == vouches && ends[e.Process] == 0:
			operations = append(operations, grants[e.Process], op)
			ends[e.Process] = len(operations) - 1
		case e.F == vouches:
			operations[ends[e.Process]] = op
		}
	}
	return operations
}

// plainStrict reports whether a history is linearizable as a mutex that anyone may release.
func plainStrict(events []history.Event) bool {
	var operations []porcupine.Operation
	pending := map[history.Process]porcupine.Operation{}
	for i, e := range events {
		op := pending[e.Process]
		delete(pending, e.Process)
		switch e.Type {
		case history.Invoke:
			call := plainCall{acquire: e.F == history.Acquire, unknown: true}
			pending[e.Process] = porcupine.Operation{Input: call, Call: int64(i), Return: int64(len(events))}
		case history.OK:
			op.Input, op.Return = plainCall{acquire: e.F == history.Acquire}, int64(i)
			fallthrough
		case history.Info:
			operations = append(operations, op)
		}
	}
	for _, op := range pending {
		operations = append(operations, op)
	}
	return porcupine.CheckOperations(porcupine.Model{
		Init: func() any { return false },
		Step: func(locked, input, _ any) (bool, any) {
			c := input.(plainCall)
			return c.unknown || c.acquire != locked, c.acquire
		},
	}, operations)
}
