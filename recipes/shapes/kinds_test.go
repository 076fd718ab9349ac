package shapes_test

import (
	"testing"

	"github.com/lockpick/lockpick/recipes"
)

func TestKeepsToItsKind(t *testing.T) {
	eachShape(t, func(s stage) {
		switch s.recipe.Kind {
		case recipes.ReadWrite:
			readersShare(s)
		case recipes.Multi:
			takesAllOrNone(s)
		}
	})
}

func readersShare(s stage) {
	readers, writer := []client{s.open(), s.open()}, s.open()
	for _, reader := range readers {
		if grant, err := reader.lock.Acquire(s.Context(), recipes.Read, 0); err != nil || !grant.Held {
			s.Fatalf("acquire: %+v, %v", grant, err)
		}
	}
	for _, reader := range readers {
		writer.acquire(lease, false)
		if err := reader.lock.Release(s.Context(), recipes.Read); err != nil {
			s.Fatal(err)
		}
	}
	writer.acquire(0, true)
	if grant, err := readers[0].lock.Acquire(s.Context(), recipes.Read, 0); err != nil || grant.Held {
		s.Fatalf("acquire beside a holder: %+v, %v", grant, err)
	}
}

func takesAllOrNone(s stage) {
	x, y, z := s.resource+"/x", s.resource+"/y", s.resource+"/z"
	a := s.openWith(recipes.Config{Resources: []string{y, x}})
	b := s.openWith(recipes.Config{Resources: []string{z, y}})
	c := s.openWith(recipes.Config{Resources: []string{z}})
	a.acquire(0, true)
	b.acquire(0, false)
	c.acquire(0, true)
	a.release()
	c.release()
	b.acquire(s.handOver(), true)
}
