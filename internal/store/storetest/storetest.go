// Package storetest gives a package's tests one shared cluster of real servers.
package storetest

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/lockpick/lockpick/internal/store"
)

var (
	mu       sync.Mutex
	clusters = map[string]*store.Cluster{}
)

// Main runs the tests, then stops the clusters that they used. Call it from TestMain.
func Main(m *testing.M) {
	code := m.Run()
	for _, c := range clusters {
		if err := c.Close(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			code = 1
		}
	}
	os.Exit(code)
}

// Cluster returns the shared cluster of a store, such as zookeeper.Store.
func Cluster(t testing.TB, s store.Store) *store.Cluster {
	t.Helper()
	mu.Lock()
	defer mu.Unlock()
	if clusters[s.Name] == nil {
		c, err := s.Open(context.Background(), store.Spec{Topology: s.Topologies[0]})
		if err != nil {
			t.Fatal(err)
		}
		clusters[s.Name] = c
	}
	return clusters[s.Name]
}

// Line returns one client's own proxies, until the test ends. Give the client its Addrs; stall,
// cut, intercept and expire it through its methods. Take the resource from Cluster.Resource.
func Line(t testing.TB, c *store.Cluster, resource string) *store.Line {
	t.Helper()
	line, err := c.Line(resource)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(line.Close)
	return line
}
