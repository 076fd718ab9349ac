package redis

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
)

// marksKept is how many of a client's latest marks are known for its own.
const marksKept = 1024

// session is one client. Redis has no sessions, so the nearest thing stands in: a client owns the
// keys that bear a mark that it sent, and each new mark counts as a new session.
type session struct {
	cluster  *cluster
	link     *network.Link
	resource string

	mu       sync.Mutex
	marks    []string
	numbers  [][2]string // a key, and a number that a script with no other mark was given for it
	number   int
	lastTook time.Time
}

func (c *cluster) newSession(link *network.Link, resource string) *session {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &session{cluster: c, link: link, resource: resource, number: 1}
	c.sessions[resource] = append(c.sessions[resource], s)
	return s
}

// sent notes the marks of a request, and returns its session's number.
func (s *session) sent(marks []string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, mark := range marks {
		if !slices.Contains(s.marks, mark) {
			s.marks = append(s.marks[max(0, len(s.marks)-marksKept):], mark)
			s.number++
		}
	}
	return s.number
}

func (s *session) sentNumbers(key string, numbers []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, number := range numbers {
		if pair := [2]string{key, number}; !slices.Contains(s.numbers, pair) {
			s.numbers = append(s.numbers[max(0, len(s.numbers)-marksKept):], pair)
		}
	}
}

func (s *session) took() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastTook = time.Now()
}

func (s *session) Number() int { return s.sent(nil) }

// owner finds whose mark a key bears, if it bears just one. Of clients that use the same, it is the
// last to set a key. A number is a mark only if no one else has sent it: it may be a time to live.
func (c *cluster) owner(resource string, k key) (owner *session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var latest time.Time
	var numbered []*session
	for _, s := range c.sessions[resource] {
		s.mu.Lock()
		if len(k.marks) == 1 && slices.Contains(s.marks, k.marks[0]) && (owner == nil || s.lastTook.After(latest)) {
			owner, latest = s, s.lastTook
		}
		if len(k.marks) == 1 && slices.Contains(s.numbers, [2]string{k.name, k.marks[0]}) {
			numbered = append(numbered, s)
		}
		s.mu.Unlock()
	}
	if owner == nil && len(numbered) == 1 {
		return numbered[0]
	}
	return owner
}

// key is one on a server that takes writes, with its value or else its hash's fields.
type key struct {
	server *node
	name   string
	marks  []string
}

// marksOf is Lua for what is in the key named k.
const marksOf = `
local function marks(k)
  local kind = redis.call('TYPE', k).ok
  if kind == 'string' then return {redis.call('GET', k)} end
  if kind == 'hash' then return redis.call('HKEYS', k) end
  return {}
end`

var (
	listKeys = goredis.NewScript(marksOf + `
local found = {}
if not string.find(redis.call('INFO', 'replication'), 'role:master') then return found end
for _, k in ipairs(redis.call('KEYS', ARGV[1])) do table.insert(found, {k, unpack(marks(k))}) end
return found`)
	deleteIfMarked = goredis.NewScript(marksOf + `
if marks(KEYS[1])[1] == ARGV[1] then return redis.call('DEL', KEYS[1]) end
return 0`)
)

// keys lists the resource's keys, on every server that is awake.
func (c *cluster) keys(ctx context.Context, resource string) (keys []key, err error) {
	exact := regexp.MustCompile(regexp.QuoteMeta(resource) + `(\D|$)`) // "/t4" is not in "/t42"
	for _, n := range c.servers {
		if !n.process.Awake() {
			continue
		}
		rows, failure := listKeys.Run(ctx, n.admin, nil, "*"+resource+"*").Slice()
		err = errors.Join(err, failure)
		for _, row := range rows {
			var words []string
			for _, word := range row.([]any) {
				words = append(words, word.(string))
			}
			if exact.MatchString(words[0]) {
				keys = append(keys, key{n, words[0], words[1:]})
			}
		}
	}
	return keys, err
}

func (s *session) own(keys []key) []key {
	return slices.DeleteFunc(keys, func(k key) bool { return s.cluster.owner(s.resource, k) != s })
}

// Expire must take all that the client has, or its yes would be right and count against it. So the
// client gets nothing more meanwhile, and with an independent server out of reach there is no target.
// A replica that does not answer is passed over: another fault has it.
func (s *session) Expire(ctx context.Context, fire func()) error {
	defer s.link.Stall()()
	c := s.cluster
	keys, err := c.keys(ctx, s.resource)
	partial := err != nil || slices.ContainsFunc(c.servers, func(n *node) bool { return !n.process.Awake() })
	if keys = s.own(keys); len(keys) == 0 || partial && !c.site.Layout.Peers {
		return store.ErrNoTarget
	}
	if fire != nil {
		fire()
	}
	for _, k := range keys {
		if err := store.Persist(ctx, func() error {
			if err := deleteIfMarked.Run(ctx, k.server.admin, []string{k.name}, k.marks[0]).Err(); !answered(err) {
				return err
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

func (*session) Linger() (func(), error) { return nil, store.ErrNoTarget }

func (s *session) Owns(ctx context.Context) (names []string, err error) {
	keys, err := s.cluster.allKeys(ctx, s.resource)
	for _, k := range s.own(keys) {
		if !slices.Contains(names, k.name) {
			names = append(names, k.name)
		}
	}
	return names, err
}

// allKeys is keys, repeated until every server has answered.
func (c *cluster) allKeys(ctx context.Context, resource string) (keys []key, err error) {
	err = store.Persist(ctx, func() (err error) {
		keys, err = c.keys(ctx, resource)
		return err
	})
	return keys, err
}

// Succeeds asks whether the server has the script.
func (s *session) Succeeds(ctx context.Context, request *network.Message) bool {
	v, _ := parse(request.Data)
	return slices.Contains(s.cluster.servers[request.Conn.Server].admin.ScriptExists(ctx, v.word(1)).Val(), true)
}

func (*cluster) Create(context.Context, string) error { return nil }

func (c *cluster) Remove(ctx context.Context, resource string) error {
	c.mu.Lock()
	delete(c.sessions, resource)
	c.mu.Unlock()
	keys, err := c.allKeys(ctx, resource)
	for _, k := range keys {
		_ = k.server.admin.Del(ctx, k.name) // One that stays does no harm: no other trial has its name.
	}
	return err
}
