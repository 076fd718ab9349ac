package zookeeper

import (
	"errors"
	"io"
	"log"
	"slices"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func connectTo(t testing.TB, addrs []string, lease time.Duration) *zk.Conn {
	t.Helper()
	conn, _, err := zk.Connect(addrs, lease, zk.WithLogger(log.New(io.Discard, "", 0)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

// owner connects a client that owns one ephemeral node.
func owner(t *testing.T, lease time.Duration) (*store.Line, *zk.Conn, func() []string) {
	t.Helper()
	c := storetest.Cluster(t, Store)
	resource := c.Resource()
	line := storetest.Line(t, c, resource)
	conn := connectTo(t, line.Addrs, lease)
	if _, err := conn.Create(resource, nil, zk.FlagEphemeral, zk.WorldACL(zk.PermAll)); err != nil {
		t.Fatal(err)
	}
	return line, conn, func() []string {
		owned, err := line.Owns(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return owned
	}
}

func TestExpireEndsTheSessionAtOnce(t *testing.T) {
	line, _, owned := owner(t, time.Minute)
	if len(owned()) != 1 {
		t.Fatalf("owns %v, want its node", owned())
	}
	defer line.Stall()()
	if err := line.Expire(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	if len(owned()) != 0 {
		t.Errorf("still owns %v", owned())
	}
	if err := line.Expire(t.Context(), nil); !errors.Is(err, store.ErrNoTarget) {
		t.Errorf("expiring it again: %v, want ErrNoTarget", err)
	}
}

func TestLingeringSessionOutlivesItsTimeout(t *testing.T) {
	line, conn, owned := owner(t, time.Second)
	heal, err := line.Linger()
	if err != nil {
		t.Fatal(err)
	}
	defer heal()
	time.Sleep(2500 * time.Millisecond)
	if conn.State() == zk.StateHasSession {
		t.Error("the client still hears from its session")
	}
	if len(owned()) != 1 {
		t.Error("the session has ended at the server")
	}
}

func TestRolesNameOneLeader(t *testing.T) {
	roles, err := storetest.Cluster(t, Store).Led(t.Context())
	slices.Sort(roles)
	if want := []store.Role{store.Leader, store.Follower, store.Follower}; err != nil || !slices.Equal(roles, want) {
		t.Errorf("roles are %v, %v; want %v", roles, err, want)
	}
}
