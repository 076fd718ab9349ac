package redis

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func connect(t *testing.T, resource string, protocol int) (*store.Line, *goredis.Client) {
	line := storetest.Line(t, storetest.Cluster(t, Store), resource)
	client := goredis.NewClient(&goredis.Options{Addr: line.Addrs[0], Protocol: protocol})
	t.Cleanup(func() { _ = client.Close() })
	return line, client
}

func TestRealClientIsUnderstood(t *testing.T) {
	for protocol, script := range map[int]string{2: "return 2", 3: "return 1+1"} {
		line, client := connect(t, "/d", protocol)
		var mu sync.Mutex
		var told []string
		line.Observe(func(m *network.Message) {
			mu.Lock()
			defer mu.Unlock()
			if m.Dir == network.Down && !m.Routine {
				told = append(told, m.String())
			}
		})
		ctx := t.Context()
		client.Set(ctx, "/d", "a\r\nb", time.Minute)
		client.SetNX(ctx, "/d", "c", time.Minute)
		goredis.NewScript(script).Run(ctx, client, []string{"/d"})
		client.HGetAll(ctx, "/d")
		client.Del(ctx, "/d")
		news := client.Subscribe(ctx, "news", "more")
		must(news.Receive(ctx))
		must(news.Receive(ctx))
		must(0, storetest.Cluster(t, Store).Servers.(*cluster).servers[0].admin.Publish(ctx, "news", "x").Err())
		must(news.Receive(ctx))

		mu.Lock()
		want := []string{
			"set /d -> ok", "set /d -> refused", "eval /d -> noScript", "eval /d -> 2",
			"other hgetall /d -> WRONGTYPE Operation against a key holding the wrong kind of ", "del /d -> 1",
			"subscribe news -> ok", "is told: message news",
		}
		if !slices.Equal(told, want) {
			t.Errorf("RESP%d showed\n%q, want\n%q", protocol, told, want)
		}
		mu.Unlock()
	}
}

func TestExpireTakesOnlyTheClientsOwnKey(t *testing.T) {
	ctx := t.Context()
	holder, a := connect(t, "/t1", 2)
	waiter, b := connect(t, "/t1", 2)
	a.SetNX(ctx, "lock:/t1", "same", 0)
	b.SetNX(ctx, "lock:/t1", "same", 0)
	a.Set(ctx, "/t12", "same", 0)
	if err := waiter.Expire(ctx, nil); !errors.Is(err, store.ErrNoTarget) {
		t.Errorf("expiring the waiter: %v, want ErrNoTarget", err)
	}
	if owned := must(holder.Owns(ctx)); !slices.Equal(owned, []string{"lock:/t1"}) {
		t.Errorf("the holder owns %v", owned)
	}
	must(0, holder.Expire(ctx, nil))
	if left := a.Exists(ctx, "lock:/t1").Val(); left != 0 || a.Exists(ctx, "/t12").Val() != 1 {
		t.Error("the wrong key went")
	}
}

func TestKillKeepsTheDataAndWipeDoesNot(t *testing.T) {
	c := storetest.Cluster(t, Store)
	_, client := connect(t, "/k", 2)
	must(client.Set(t.Context(), "/k", "v", 0).Result())
	for _, want := range []string{"v", ""} {
		if c.Processes[0].Kill(); want == "" {
			must(0, c.Wipe(0))
		}
		must(0, c.Processes[0].Start())
		must(0, c.Ready(t.Context()))
		if got, err := client.Get(t.Context(), "/k").Result(); got != want || want == "" && !errors.Is(err, goredis.Nil) {
			t.Errorf("after the restart: %q, %v; want %q", got, err, want)
		}
	}
}

// Whatever the bytes, the decoder passes them on unchanged, and takes no message before it is whole.
func FuzzDecoder(f *testing.F) {
	f.Add([]byte("*3\r\n$4\r\nEVAL\r\n$0\r\n\r\n$2\r\n-9\r\nPING\r\n\n"), []byte("|1\r\n+a\r\n:1\r\n%1\r\n_\r\n*-1\r\n>1\r\n$7\r\nmessage\r\n"))
	f.Add([]byte("*99999999999999999999\r\n$9223372036854775807\r\n"), []byte("$-5\r\n-NOSCRIPT\r\n"))
	f.Fuzz(func(t *testing.T, up, down []byte) {
		d := &decoder{connection: new(connection), introduced: [2]bool{true, true}}
		for dir, data := range [][]byte{up, down} {
			for m, n := d.Next(network.Direction(dir), data); n > 0; m, n = d.Next(network.Direction(dir), data) {
				if _, early := parse(data[:n-1]); early != 0 || !bytes.Equal(m.Data, data[:n]) {
					t.Fatalf("%q became %q, and was whole after %d bytes", data[:n], m.Data, early)
				}
				data = data[n:]
			}
		}
	})
}
