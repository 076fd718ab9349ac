package zk_test

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"reflect"
	"strings"
	"testing"
	"time"

	gozk "github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/recipes/zk"
)

func (w *world) register(p peer, id string, port int) *zk.Registration {
	w.Helper()
	registration, err := p.Registry(w.path).Register(w.ctx, zk.Instance{Name: "api", ID: id, Port: port})
	w.is(err, nil)
	return registration
}

// watch returns a function that waits until a watch shows just these instances, as "id:port id:port".
func (w *world) watch(p peer) (shows func(want string)) {
	next, stop := iter.Pull2(p.Registry(w.path).Watch(w.ctx, "api"))
	w.Cleanup(stop)
	return func(want string) {
		w.Helper()
		for {
			instances, err, _ := next()
			w.is(err, nil)
			var got []string
			for _, instance := range instances {
				got = append(got, fmt.Sprint(instance.ID, ":", instance.Port))
			}
			if strings.Join(got, " ") == want {
				return
			}
		}
	}
}

func TestWatchFollowsInstancesThroughItsOwnTroubles(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	watcher, p := w.peer(long), w.peer(long)
	shows := w.watch(watcher)
	shows("")
	a := w.register(p, "a", 1)
	shows("a:1")

	dropped := watcher.drop(network.Event, "childrenChanged")
	b := w.register(p, "b", 2)
	shows("a:1 b:2")
	w.await(dropped)

	w.is(watcher.line.Expire(w.ctx, nil), nil)
	w.is(b.Close(w.ctx), nil)
	shows("a:1")

	w.is(a.Close(w.ctx), nil)
	a = w.register(p, "a", 3)
	shows("a:3")

	w.is(a.Close(w.ctx), nil)
	w.is(w.cluster.Remove(w.ctx, w.path), nil)
	shows("")
	w.register(p, "c", 4)
	shows("c:4")
}

func TestInstanceComesBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.peer(long)
	dropped := p.drop(network.Reply, "create")
	registration := w.register(p, "a", 1)
	w.await(dropped)
	w.is(p.line.Expire(w.ctx, nil), nil)
	w.owns(p, 1)
	w.is(w.raw().Delete(w.path+"/api/a", -1), nil)
	w.owns(p, 1)

	dropped = p.drop(network.Reply, "delete")
	w.is(registration.Close(w.ctx), nil)
	w.await(dropped)
	w.owns(p, 0)
}

func TestRegisterOutwaitsALingeringNodeAndNeverRemovesIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	old, p := w.peer(long), w.peer(long)
	w.register(old, "a", 1)
	register := func(ctx context.Context) (*zk.Registration, error) {
		return p.Registry(w.path).Register(ctx, zk.Instance{Name: "api", ID: "a", Port: 2})
	}
	ctx, cancel := context.WithTimeout(w.ctx, 100*time.Millisecond)
	defer cancel()
	_, err := register(ctx)
	w.is(err, context.DeadlineExceeded)

	registered := park(w, p, register)
	w.owns(old, 1)
	w.is(old.Close(), nil)
	registered()
	w.watch(p)("a:2")
}

func TestInstancesAreInCuratorsJSON(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	registry, raw := w.peer(long).Registry(w.path), w.raw()
	ours := zk.Instance{Name: "api", ID: "a", Address: "10.0.0.7", Port: 80, Payload: json.RawMessage(`"blue"`), RegisteredAt: 5, Disabled: true}
	_, err := registry.Register(w.ctx, ours)
	w.is(err, nil)
	for id, data := range map[string]string{
		"b": `{"name":"api","id":"b","address":null,"port":null,"sslPort":443,"payload":null,"registrationTimeUTC":6,"serviceType":"DYNAMIC","uriSpec":null}`,
		"c": "not JSON",
	} {
		_, err = raw.Create(w.path+"/api/"+id, []byte(data), gozk.FlagEphemeral, gozk.WorldACL(gozk.PermAll))
		w.is(err, nil)
	}
	data, _, err := raw.Get(w.path + "/api/a")
	w.is(err, nil)
	const want = `{"name":"api","id":"a","address":"10.0.0.7","port":80,"payload":"blue","registrationTimeUTC":5,"serviceType":"DYNAMIC","enabled":false}`
	w.that(string(data) == want, "the node holds "+string(data))

	instances, err := registry.List(w.ctx, "api")
	w.is(err, nil)
	w.that(reflect.DeepEqual(instances, []zk.Instance{ours, {Name: "api", ID: "b", SSLPort: 443, RegisteredAt: 6}}), fmt.Sprint("listed ", instances))

	for _, id := range []string{"", "..", "x/y", "\x00"} {
		_, err = registry.Register(w.ctx, zk.Instance{Name: "api", ID: id})
		w.is(err, gozk.ErrInvalidPath)
	}
}
