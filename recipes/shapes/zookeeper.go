package shapes

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// onZooKeeper completes a recipe for a ZooKeeper ensemble.
func onZooKeeper(recipe recipes.Recipe, build func(context.Context, recipes.Config) (protocol, error)) recipes.Recipe {
	recipe.Store, recipe.Lease = adapt.Store, adapt.Lease
	recipe.Kind = cmp.Or(recipe.Kind, recipes.Mutex)
	recipe.Open = func(ctx context.Context, config recipes.Config) (recipes.Client, error) {
		p, err := build(ctx, config)
		if err != nil {
			return nil, err
		}
		p.patience = config.Lease
		return newLock(p, config.Lease), nil
	}
	return recipe
}

func sessionConfig(config recipes.Config) session.Config {
	return session.Config{Servers: config.Servers, Timeout: config.Lease}
}

// sessionTerm is the term of a session's ephemeral nodes. Only a write that the quorum commits moves it on.
func sessionTerm(s *session.Session) term { return term{expires: s.Deadline(), renewAt: s.RenewAt()} }

// confirmNode reports whether the session lives and the node exists. It asks in a transaction that
// changes nothing, since that goes through the quorum and so moves the session's term on.
func confirmNode(ctx context.Context, s *session.Session, node string) (bool, error) {
	err := s.Retry(ctx, func(conn *zk.Conn) error {
		_, err := conn.Multi(&zk.CheckVersionRequest{Path: node, Version: -1})
		return err
	})
	if errors.Is(err, zk.ErrNoNode) || errors.Is(err, session.ErrEnded) {
		return false, nil
	}
	return err == nil, err
}

// awaitChange returns when a watch fires or may have been lost, or when limit has passed.
func awaitChange(ctx context.Context, s *session.Session, changed <-chan zk.Event, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return session.Except(s.Park(ctx, changed, s.Disconnected()), context.DeadlineExceeded)
}
