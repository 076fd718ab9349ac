package shapes

import (
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// slotSemaphore is a semaphore on ZooKeeper with a numbered slot for each permit. A holder has an ephemeral node
// in one slot. There is no queue and no watch: waiters poll for a vacant slot.
func slotSemaphore() recipes.Recipe {
	return onZooKeeper(recipes.Recipe{
		Name:     "shape-zk-slots",
		About:    "a semaphore with an ephemeral node in a slot for each permit",
		Kind:     recipes.Semaphore,
		Promises: []recipes.Promise{recipes.Renewing},
	}, func(ctx context.Context, config recipes.Config) (protocol, error) {
		client, err := session.Connect(ctx, sessionConfig(config))
		if err != nil {
			return protocol{}, err
		}
		s := &slots{client: client, dir: path.Join(config.Resource, "slots"), permits: adapt.Permits(config)}
		return protocol{
			take:  s.take,
			renew: func(ctx context.Context, _ *claim) (bool, error) { return confirmNode(ctx, s.session, s.node) },
			term:  func(time.Time) term { return sessionTerm(s.session) },
			free:  s.free,
			close: client.Close,
		}, nil
	})
}

type slots struct {
	client  *session.Client
	dir     string
	permits int
	session *session.Session // of the last take
	node    string           // the slot that the claim has or may have, if any
}

func (s *slots) take(ctx context.Context, c *claim) (granted bool, err error) {
	if s.session, err = s.client.Session(ctx); err != nil {
		return false, err
	}
	var occupied []string
	err = s.session.Retry(ctx, func(conn *zk.Conn) (err error) {
		occupied, _, err = conn.Children(s.dir)
		return err
	})
	if errors.Is(err, zk.ErrNoNode) {
		err = s.session.Create(ctx, s.dir, []byte{}, zk.FlagPersistent)
	}
	if err != nil {
		return false, err
	}
	for slot := range s.permits {
		name := strconv.Itoa(slot)
		if slices.Contains(occupied, name) {
			continue
		}
		s.node = path.Join(s.dir, name)
		err := s.session.Do(ctx, func(conn *zk.Conn) error {
			_, err := conn.Create(s.node, []byte(c.token), zk.FlagEphemeral, s.session.ACL())
			return err
		})
		if !errors.Is(err, zk.ErrNodeExists) {
			return err == nil, err
		}
		s.node = ""
	}
	return false, nil
}

// free reads before each delete, since a rival may have the slot by the time a delete is repeated.
// The slot cannot change hands in between without the session ending, which fails the delete too.
func (s *slots) free(ctx context.Context, c *claim) error {
	if s.node == "" {
		return nil
	}
	err := s.session.Retry(ctx, func(conn *zk.Conn) error {
		if _, err := conn.Sync(s.node); err != nil {
			return err
		}
		owner, stat, err := conn.Get(s.node)
		if err != nil || string(owner) != c.token {
			return err
		}
		return conn.Delete(s.node, stat.Version)
	})
	if err != nil && !errors.Is(err, zk.ErrNoNode) && !errors.Is(err, session.ErrEnded) {
		return err
	}
	s.node = ""
	return nil
}
