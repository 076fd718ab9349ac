package redis

import (
	"context"
	"errors"
	"slices"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
)

// session is one client. Redis has no sessions, so a client stays in its first, and owns the keys
// that the witness has seen it write.
type session struct {
	cluster  *cluster
	link     *network.Link
	resource *resource
}

func (c *cluster) newSession(link *network.Link, resource string) *session {
	c.witness.mu.Lock()
	defer c.witness.mu.Unlock()
	return &session{cluster: c, link: link, resource: c.witness.resource(resource)}
}

const onlySession = 1

func (*session) Number() int { return onlySession }

// keys lists the keys that the client has written to, in order of name.
func (s *session) keys() (keys []key) {
	s.cluster.witness.mu.Lock()
	defer s.cluster.witness.mu.Unlock()
	for _, k := range s.resource.keys {
		if slices.Contains(k.owners, s) {
			keys = append(keys, key{keyID: k.keyID, server: k.server, owners: slices.Clone(k.owners)})
		}
	}
	slices.SortFunc(keys, func(a, b key) int { return strings.Compare(a.name, b.name) })
	return keys
}

// keysAlone lists the keys that no other client has written to.
func (s *session) keysAlone() []key {
	return slices.DeleteFunc(s.keys(), func(k key) bool { return len(k.owners) > 1 })
}

// Expire drops the keys that have a time to live and are this client's alone, as Redis would if its
// clock jumped or it ran short of memory. The client gets nothing more meanwhile. With one of several
// independent servers out of reach, it could keep a part of its lock, so there is no target.
func (s *session) Expire(ctx context.Context, fire func()) error {
	defer s.link.Stall()()
	c := s.cluster
	asleep := slices.ContainsFunc(c.servers, func(n *node) bool { return !n.process.Awake() })
	if caughtUp := c.catchUp(ctx); !c.site.Layout.Peers && (asleep || !caughtUp) {
		return store.ErrNoTarget
	}
	fired := false
	fireOnce := func() {
		if !fired && fire != nil {
			fire()
		}
		fired = true
	}
	outcome := store.ErrNothingToHit
	for _, k := range s.keysAlone() {
		err := error(goredis.TxFailedErr)
		for errors.Is(err, goredis.TxFailedErr) {
			err = s.drop(ctx, k, fireOnce)
		}
		if err != nil {
			outcome = store.ErrNoTarget
		}
	}
	if !fired {
		return outcome
	}
	c.catchUp(ctx)
	return nil
}

// drop deletes a key if it has a time to live. WATCH makes sure that it is still the client's alone.
func (s *session) drop(ctx context.Context, k key, fire func()) error {
	if !k.server.process.Awake() {
		return store.ErrNoTarget
	}
	return k.server.database(k.db).Watch(ctx, func(tx *goredis.Tx) error {
		left, err := tx.PTTL(ctx, k.name).Result()
		if err != nil || left <= 0 {
			return err
		}
		if !k.server.feed.catchUp(ctx) {
			return store.ErrNoTarget
		}
		if !slices.ContainsFunc(s.keysAlone(), func(now key) bool { return now.keyID == k.keyID }) {
			return nil
		}
		fire()
		_, err = tx.TxPipelined(ctx, k.deletion(ctx))
		return err
	}, k.name)
}

// deletion is the harness's own. It says so, since its socket may have the address that a client's once had.
func (k key) deletion(ctx context.Context) func(goredis.Pipeliner) error {
	return func(p goredis.Pipeliner) error {
		p.Echo(ctx, harnessTag)
		p.Del(ctx, k.name)
		return nil
	}
}

func (*session) Linger() (func(), error) { return nil, store.ErrNoTarget }

// Owns asks the servers whether each key is still there, since one can go unseen while its server is down.
func (s *session) Owns(ctx context.Context) (names []string, err error) {
	s.cluster.catchUp(ctx)
	for _, k := range s.keys() {
		var found int64
		if err := store.Persist(ctx, func() (err error) {
			found, err = k.server.database(k.db).Exists(ctx, k.name).Result()
			return err
		}); err != nil {
			return nil, err
		}
		if found > 0 && !slices.Contains(names, k.String()) {
			names = append(names, k.String())
		}
	}
	return names, nil
}

// Succeeds asks whether the server has the script.
func (s *session) Succeeds(ctx context.Context, request *network.Message) bool {
	return slices.Contains(s.cluster.servers[request.Conn.Server].admin.ScriptExists(ctx, scriptDigest(request)).Val(), true)
}

func (*cluster) Create(context.Context, string) error { return nil }

func (c *cluster) Remove(ctx context.Context, resource string) error {
	for _, k := range c.witness.forget(resource) {
		if k.server.process.Awake() {
			// One that stays does no harm: no other trial has its name.
			_, _ = k.server.database(k.db).Pipelined(ctx, k.deletion(ctx))
		}
	}
	return nil
}
