package flawed

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/internal/presence"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// registerOnce breaks registry when a registered instance's session ends: it is never listed again.
func registerOnce() recipes.Recipe {
	return onZooKeeper("zk-register-once", "does not register again after losing its session", recipes.Registry,
		func(client *session.Client, config recipes.Config) recipes.Client {
			dir := config.Resource + "/" + adapt.Service
			register := func(ctx context.Context) (adapt.Unregister, error) {
				return placeOnce(ctx, client, dir+"/"+config.Instance)
			}
			ids := func(children presence.Children) []string { return slices.Sorted(maps.Keys(children)) }
			return adapt.NewRegistry(client, register, presence.Follow(context.Background(), client, dir), ids)
		})
}

func placeOnce(ctx context.Context, client *session.Client, path string) (adapt.Unregister, error) {
	var placed atomic.Bool
	node, err := presence.Place(ctx, client, path, []byte{}, func(ctx context.Context, n *presence.Node, s *session.Session) error {
		if placed.Load() {
			return s.Park(ctx, nil, nil)
		}
		return presence.Keep(ctx, n, s)
	})
	if err != nil {
		return nil, err
	}
	placed.Store(true)
	return node.Remove, nil
}
