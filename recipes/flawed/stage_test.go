package flawed_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/storetest"
	"github.com/lockpick/lockpick/recipes"
)

const (
	// ample is how long a lock gets to do what it should; only a flawed one uses it up.
	ample = 3 * time.Second
	lease = 2 * time.Second
)

func TestMain(m *testing.M) { storetest.Main(m) }

// stage is one recipe on one resource.
type stage struct {
	*testing.T
	cluster   *store.Cluster
	recipe    recipes.Recipe
	resource  string
	resources []string // for the multi-locks that are opened next
}

// actor is a client on a stage.
type actor struct {
	*stage
	client recipes.Client
	lock   recipes.Lock // the client, if it is one
	line   *store.Line
}

func (s *stage) must(err error) {
	s.Helper()
	if err != nil {
		s.Error(err)
	}
}

func (s *stage) actor() actor { return s.actorOn(storetest.Line(s, s.cluster, s.resource)) }

func (s *stage) actorOn(line *store.Line) actor {
	s.Helper()
	client, err := s.recipe.Open(s.Context(), recipes.Config{Servers: line.Addrs, Resource: s.resource, Lease: lease, Resources: s.resources, Instance: "a"})
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { s.must(client.Close()) })
	lock, _ := client.(recipes.Lock)
	return actor{s, client, lock, line}
}

func (s *stage) holder() actor {
	a := s.actor()
	if !a.acquire(ample).Held {
		s.Fatal("a free lock was refused")
	}
	return a
}

func (a actor) acquire(timeout time.Duration) recipes.Grant {
	grant, err := a.lock.Acquire(a.Context(), recipes.Write, timeout)
	a.must(err)
	return grant
}

func (a actor) release() { a.must(a.lock.Release(a.Context(), recipes.Write)) }

func (a actor) holds() bool {
	held, err := a.lock.Check(a.Context(), recipes.Write)
	a.must(err)
	return held
}

// start begins an acquire, and returns once it has come to the message.
func (a actor) start(timeout time.Duration, until func(*network.Message) bool) (granted <-chan bool) {
	reached, result := make(chan struct{}), make(chan bool, 1)
	announce := sync.OnceFunc(func() { close(reached) })
	defer a.line.Observe(func(m *network.Message) {
		if until(m) {
			announce()
		}
	})()
	go func() {
		grant, _ := a.lock.Acquire(context.Background(), recipes.Write, timeout) // closing the client ends it
		result <- grant.Held
		announce()
	}()
	<-reached
	return result
}

func waits(m *network.Message) bool { return m.Waits }

func listed(m *network.Message) bool { return m.Kind == network.Reply && m.Name == "getChildren" }

// drop loses the first such message that is no refusal, with its connection.
func (a actor) drop(kind, name string) {
	var fired atomic.Bool
	a.line.Intercept(func(m *network.Message) bool {
		if m.Kind == kind && m.Name == name && m.Result != "noNode" && !fired.Swap(true) {
			m.Conn.Cut()
		}
		return false
	})
}
