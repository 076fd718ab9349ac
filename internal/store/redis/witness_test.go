package redis

import (
	"errors"
	"fmt"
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

// stage is a resource, its clients, and what the witness has told of it.
type stage struct {
	*testing.T
	cluster  *store.Cluster
	resource string

	mu    sync.Mutex
	names map[*network.Link]string
	told  []string
}

type actor struct {
	*goredis.Client
	line *store.Line
}

func newStage(t *testing.T, c *store.Cluster) *stage {
	s := &stage{T: t, cluster: c, resource: c.Resource(), names: map[*network.Link]string{nil: "store"}}
	c.Watch(s.resource, s)
	return s
}

func (s *stage) actor(name string, options goredis.Options) actor {
	line := must(s.cluster.LineFor(s.resource, true))
	options.Addr = line.Addrs[0]
	client := goredis.NewClient(&options)
	s.Cleanup(func() {
		_ = client.Close()
		line.Close()
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.names[line.Link] = name
	return actor{client, line}
}

func (s *stage) note(by *network.Link, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.told = append(s.told, s.names[by]+" "+strings.ReplaceAll(text, s.resource, "R"))
}

func (s *stage) Changed(c store.Change) {
	text := fmt.Sprint(c.Effect, " ", c.Entry)
	if c.Term > 0 {
		text += " " + c.Term.Round(time.Second).String()
	}
	if c.Server > 0 {
		text += fmt.Sprint(" on ", c.Server)
	}
	s.note(c.By, text)
}

func (s *stage) Missed(string)                          { s.note(nil, "gap") }
func (s *stage) Strayed(by *network.Link, entry string) { s.note(by, "strays to "+entry) }

// saw asserts what has been told since it was last called.
func (s *stage) saw(want ...string) {
	s.Helper()
	s.cluster.CatchUp(s.Context(), s.resource)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(slices.CompactFunc(s.told, func(a, b string) bool { return a == "store gap" && a == b }), want) {
		s.Errorf("the witness told\n%q, want\n%q", s.told, want)
	}
	s.told = nil
}

func TestWitnessSeesEveryLayout(t *testing.T) {
	for _, protocol := range []int{2, 3} {
		s := newStage(t, storetest.Cluster(t, Store))
		ctx, k := t.Context(), s.resource
		a, b := s.actor("a", goredis.Options{Protocol: protocol}), s.actor("b", goredis.Options{Protocol: protocol})

		a.SetNX(ctx, k, "x", time.Minute)
		b.SetNX(ctx, k, "y", time.Minute)
		b.Del(ctx, k+":absent")
		s.saw("a replaced R", "a renewed R 1m0s")

		b.Eval(ctx, "redis.call('del', KEYS[1]) redis.call('hset', KEYS[1], 'o', 1) redis.call('pexpireat', KEYS[1], ARGV[1])",
			[]string{k}, time.Now().Add(time.Hour).UnixMilli())
		s.saw("b deleted R", "b added R", "b renewed R 1h0m0s")

		must(a.TxPipelined(ctx, func(p goredis.Pipeliner) error {
			p.ZAdd(ctx, k+":z", goredis.Z{Member: "m"})
			p.ZRem(ctx, k+":z", "m")
			return nil
		}))
		s.saw("a added R:z", "a removed R:z", "a deleted R:z")

		elsewhere := s.actor("c", goredis.Options{Protocol: protocol, DB: 3})
		elsewhere.Set(ctx, k, "\x00\"binary\"", time.Millisecond)
		time.Sleep(2 * time.Millisecond)
		elsewhere.Get(ctx, k)
		s.saw("c replaced R (db 3)", "c renewed R (db 3) 0s", "store expired R (db 3)")

		a.Incr(ctx, "tokens")
		a.Set(ctx, k+"0", "x", 0)
		s.saw("a strays to R0")

		must(a.ConfigSet(ctx, notifySetting, "").Result())
		a.Del(ctx, k)
		s.saw("a deleted R")
	}
}

func TestBlockedPopIsItsOwnClients(t *testing.T) {
	s := newStage(t, storetest.Cluster(t, Store))
	ctx, k := t.Context(), s.resource
	a, b := s.actor("a", goredis.Options{}), s.actor("b", goredis.Options{})
	popped := make(chan error)
	go func() { popped <- a.BLPop(ctx, time.Minute, k).Err() }()
	for !strings.Contains(b.Info(ctx, "clients").Val(), "blocked_clients:1") {
		time.Sleep(time.Millisecond)
	}
	b.LPush(ctx, k, 1)
	must(0, <-popped)
	b.LPop(ctx, k)
	s.saw("b added R", "a removed R", "a deleted R")
}

// Redis 6.0 shows a command before its notifications, and later versions after them.
func TestBlameFollowsEachVersionsOrder(t *testing.T) {
	for commandFirst, lines := range map[bool][]string{
		true:  {`a "SET" "k" "1"`, "set", `b "EVAL" "…" "1" "k"`, `lua "del" "k"`, "del", `a "BLPOP" "k" "0"`, `b "LPUSH" "k" "1"`, "lpush", "lpop", "del"},
		false: {"set", `a "SET" "k" "1"`, `b "EVAL" "…" "1" "k"`, "del", `lua "del" "k"`, `a "BLPOP" "k" "0"`, "lpush", `b "LPUSH" "k" "1"`, "lpop", "del"},
	} {
		var blamed []string
		clients := map[string]*connection{}
		a := attribution{
			commandFirst: commandFirst, tags: map[string]string{"a": "a", "b": "b"},
			connections: func(tag string) *connection { return clients[tag] },
			changed:     func(n notification, c cause) { blamed = append(blamed, c.from.tag+" "+n.event) },
		}
		for tag := range a.tags {
			clients[tag] = &connection{tag: tag, session: &session{resource: new(resource)}}
		}
		for _, line := range lines {
			if origin, quoted, isCommand := strings.Cut(line, " "); isCommand {
				a.executed(execution{origin: origin, quoted: quoted})
			} else {
				a.notified(notification{key: "k", event: line})
			}
		}
		if want := []string{"a set", "b del", "b lpush", "a lpop", "a del"}; !slices.Equal(blamed, want) {
			t.Errorf("with the command first %t: %q, want %q", commandFirst, blamed, want)
		}
	}
}

func TestWitnessFollowsEachTopologyThroughAKill(t *testing.T) {
	for topology, on := range map[string]string{single: "", sentinel: "", redlock: " on 1"} {
		c := must(Store.Open(t.Context(), store.Spec{Topology: topology}))
		t.Cleanup(func() { must(0, c.Close()) })
		s := newStage(t, c)
		a := s.actor("a", goredis.Options{})
		must(a.Set(t.Context(), s.resource, "x", 0).Result())
		s.saw("a replaced R" + on)

		c.Processes[0].Kill()
		must(0, c.Processes[0].Start())
		must(0, c.Ready(t.Context()))
		must(0, store.Persist(t.Context(), func() error { return a.Del(t.Context(), s.resource).Err() }))
		s.saw("store gap", "a deleted R"+on)
	}
}

func TestExpireDropsOnlyWhatRunsOutAndIsTheClientsAlone(t *testing.T) {
	s := newStage(t, storetest.Cluster(t, Store))
	ctx, k := t.Context(), s.resource
	a, b := s.actor("a", goredis.Options{DB: 2}), s.actor("b", goredis.Options{DB: 2})
	a.Set(ctx, k+":marker", "x", 0)
	a.SetNX(ctx, k, "same", time.Minute)
	b.SetNX(ctx, k, "same", time.Minute)
	for _, reader := range []actor{a, b} {
		reader.HSet(ctx, k+":readers", reader.line.Addrs[0], 1)
		reader.Expire(ctx, k+":readers", time.Minute)
	}
	// A's script hands a lock on to b, by the token that b has queued.
	b.RPush(ctx, k+":queue", "the-token-of-b")
	a.Eval(ctx, "redis.call('set', KEYS[1], redis.call('lpop', KEYS[2]), 'ex', 60)", []string{k + ":handed", k + ":queue"})

	if err := b.line.Expire(ctx, nil); !errors.Is(err, store.ErrNothingToHit) {
		t.Errorf("expiring the waiter: %v, want ErrNothingToHit", err)
	}
	must(0, a.line.Expire(ctx, nil))
	want := []string{k + ":handed (db 2)", k + ":marker (db 2)", k + ":readers (db 2)"}
	if owned := must(a.line.Owns(ctx)); !slices.Equal(owned, want) || a.Exists(ctx, k).Val() != 0 {
		t.Errorf("a still owns %q, want %q", owned, want)
	}
}
