package redis

import (
	"bytes"
	"errors"
	"slices"
	"strings"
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
		client.Eval(ctx, "return nil", []string{"/d"})
		client.HGetAll(ctx, "/d")
		client.Del(ctx, "/d")
		news := client.Subscribe(ctx, "news", "more")
		must(news.Receive(ctx))
		must(news.Receive(ctx))
		must(0, storetest.Cluster(t, Store).Servers.(*cluster).servers[0].admin.Publish(ctx, "news", "x").Err())
		must(news.Receive(ctx))

		mu.Lock()
		want := []string{
			"set /d -> ok", "set /d -> refused", "eval /d -> noScript", "eval /d -> 2", "eval /d -> nil",
			"other hgetall /d -> WRONGTYPE Operation against a key holding the wrong kind of ", "del /d -> 1",
			"subscribe news -> ok", "is told: message news",
		}
		if !slices.Equal(told, want) {
			t.Errorf("RESP%d showed\n%q, want\n%q", protocol, told, want)
		}
		mu.Unlock()
	}
}

// The answers are written out, since no Go client goes on with commands on a connection that has subscribed.
func TestPushesAreToldFromReplies(t *testing.T) {
	const sub, unsub = "3\r\n$9\r\nsubscribe\r\n$1\r\n", "3\r\n$11\r\nunsubscribe\r\n$1\r\n"
	const news = "3\r\n$7\r\nmessage\r\n$1\r\nx\r\n$1\r\n1\r\n"
	for name, c := range map[string]struct{ up, down, want string }{
		"RESP2, after it has unsubscribed": {
			"SUBSCRIBE x y\r\nUNSUBSCRIBE\r\nLRANGE k 0 -1\r\nGET k\r\n",
			"*" + sub + "x\r\n:1\r\n*" + sub + "y\r\n:2\r\n*" + news + "*" + unsub + "x\r\n:1\r\n*" + unsub + "y\r\n:0\r\n*" + news + "$-1\r\n",
			"subscribe x -> ok; is told: message x; unsubscribe -> ok; other lrange k -> ok; get k -> nil",
		},
		"RESP3, while it is subscribed": {
			"SUBSCRIBE x\r\nLRANGE k 0 -1\r\nGET k\r\n",
			">" + sub + "x\r\n:1\r\n*" + news + ">" + news + ">2\r\n$10\r\ninvalidate\r\n*1\r\n$1\r\nk\r\n_\r\n",
			"subscribe x -> ok; other lrange k -> ok; is told: message x; is told: message k; get k -> nil",
		},
	} {
		d := &decoder{connection: new(connection), introduced: [2]bool{true, true}}
		var told []string
		for dir, data := range [][]byte{[]byte(c.up), []byte(c.down)} {
			for m, n := d.Next(network.Direction(dir), data); n > 0; m, n = d.Next(network.Direction(dir), data) {
				if data = data[n:]; m.Kind != network.Request && !m.Routine {
					told = append(told, m.String())
				}
			}
		}
		if got := strings.Join(told, "; "); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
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

// Whatever the bytes, the decoder passes them on unchanged, but for a CONFIG SET, and takes no message before it is whole.
func FuzzDecoder(f *testing.F) {
	f.Add([]byte("*3\r\n$4\r\nEVAL\r\n$0\r\n\r\n$2\r\n-9\r\nPING\r\n\n"), []byte("|1\r\n+a\r\n:1\r\n%1\r\n_\r\n*-1\r\n>1\r\n$7\r\nmessage\r\n"))
	f.Add([]byte("*99999999999999999999\r\n$9223372036854775807\r\n"), []byte("$-5\r\n-NOSCRIPT\r\n"))
	f.Fuzz(func(t *testing.T, up, down []byte) {
		d := &decoder{connection: new(connection), introduced: [2]bool{true, true}}
		for dir, data := range [][]byte{up, down} {
			for m, n := d.Next(network.Direction(dir), data); n > 0; m, n = d.Next(network.Direction(dir), data) {
				if _, early := parse(data[:n-1]); early != 0 || !bytes.Equal(m.Data, data[:n]) && !bytes.Contains(bytes.ToLower(data[:n]), []byte("config")) {
					t.Fatalf("%q became %q, and was whole after %d bytes", data[:n], m.Data, early)
				}
				data = data[n:]
			}
		}
	})
}
