package zookeeper

import (
	"context"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/network"
)

func TestSucceedsForetellsWhatTheServersDo(t *testing.T) {
	w := watchResource(t)
	line, conn := w.client(t, "a", time.Minute)
	w.create(t, conn, "/taken", zk.FlagPersistent)
	w.create(t, conn, "/ephemeral", zk.FlagEphemeral)
	_, err := conn.CreateContainer(w.resource+"/container", nil, zk.FlagContainer, anyone)
	succeed(t, err)
	_, err = conn.CreateTTL(w.resource+"/ttl", nil, zk.FlagTTL, anyone, time.Hour)
	succeed(t, err)

	foretold := make(chan bool, 1)
	line.Intercept(func(m *network.Message) bool {
		if m.Kind == network.Request && m.Tentative {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
			defer cancel()
			succeeds := line.Succeeds(ctx, m)
			if ctx.Err() != nil {
				t.Errorf("no forecast for %s", m)
			}
			foretold <- succeeds
		}
		return false
	})
	named := func(suffix string) any {
		return &zk.CreateRequest{Path: w.resource + suffix, Acl: anyone, Flags: zk.FlagEphemeral}
	}
	numbered := func(suffix string) any {
		return &zk.CreateRequest{Path: w.resource + suffix, Acl: anyone, Flags: zk.FlagEphemeralSequential}
	}
	taken := w.resource + "/taken"
	// A multi is sent as it is, where the library would refuse a lone create with an invalid path.
	for name, c := range map[string]struct {
		parts []any
		want  bool
	}{
		"a new name":                      {[]any{named("/new")}, true},
		"a name that is taken":            {[]any{named("/taken")}, false},
		"a number after that name":        {[]any{numbered("/taken")}, true},
		"a number after a slash":          {[]any{numbered("/")}, true},
		"a number with no parent":         {[]any{numbered("/absent/")}, false},
		"a name that ends in a slash":     {[]any{named("/taken/")}, false},
		"two slashes":                     {[]any{numbered("//")}, false},
		"a relative path":                 {[]any{named("/taken/../x")}, false},
		"a child of an ephemeral":         {[]any{named("/ephemeral/x")}, false},
		"a child of a container":          {[]any{named("/container/x")}, true},
		"a child of a TTL node":           {[]any{named("/ttl/x")}, true},
		"one name twice":                  {[]any{named("/twice"), named("/twice")}, false},
		"after a check that holds":        {[]any{&zk.CheckVersionRequest{Path: taken}, numbered("/n")}, true},
		"after a check that fails":        {[]any{&zk.CheckVersionRequest{Path: taken, Version: 5}, numbered("/n")}, false},
		"before a delete of its parent":   {[]any{named("/taken/x"), &zk.DeleteRequest{Path: taken, Version: -1}}, false},
		"before a delete of the new node": {[]any{named("/brief"), &zk.DeleteRequest{Path: w.resource + "/brief"}}, true},
	} {
		_, err := conn.Multi(c.parts...)
		if got := <-foretold; got != c.want || (err == nil) != c.want {
			t.Errorf("%s: the forecast is %t and the error %v, want %t", name, got, err, c.want)
		}
	}
}
