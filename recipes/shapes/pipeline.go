package shapes

import (
	"context"
	"slices"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
)

// pipelined locks several keys with pipelines, which are not atomic, so it gives back a partial set. Its
// release returns at once, and the keys are deleted in the background.
func pipelined() recipes.Recipe {
	recipe := onRedis(recipes.Recipe{
		Name:     "shape-pipeline",
		About:    "several keys taken in a pipeline, and released in the background",
		Kind:     recipes.Multi,
		Promises: []recipes.Promise{recipes.Renewing},
	}, dialect{resp: 3}, func(r *redisClient) protocol {
		set := keySet{redis: r, keys: slices.Compact(slices.Sorted(slices.Values(adapt.Resources(r.config))))}
		return protocol{take: set.take, renew: set.renew, free: set.free}
	})
	open := recipe.Open
	recipe.Open = func(ctx context.Context, config recipes.Config) (recipes.Client, error) {
		client, err := open(ctx, config)
		if err != nil {
			return nil, err
		}
		return backgroundRelease{client.(*lock)}, nil
	}
	return recipe
}

type backgroundRelease struct{ *lock }

// Release does not wait for the store.
func (l backgroundRelease) Release(_ context.Context, mode recipes.Mode) error {
	l.endHold(mode)
	return nil
}

type keySet struct {
	redis *redisClient
	keys  []string
}

// take looks first. Otherwise waiters could keep each other out for good with their partial sets.
func (s keySet) take(ctx context.Context, c *claim) (bool, error) {
	taken, err := s.redis.Exists(ctx, s.keys...).Result()
	if err != nil || taken > 0 {
		return false, err
	}
	all, err := s.forEachKey(ctx, func(pipe goredis.Pipeliner, key string) *goredis.Cmd {
		return pipe.Do(ctx, "set", key, c.token, "nx", "px", s.redis.ttl)
	})
	if err != nil || all {
		return all, err
	}
	return false, s.free(ctx, c)
}

func (s keySet) renew(ctx context.Context, c *claim) (bool, error) {
	return s.forEachKey(ctx, func(pipe goredis.Pipeliner, key string) *goredis.Cmd {
		return pipe.Eval(ctx, extendIfOwner, []string{key}, c.token, s.redis.ttl)
	})
}

func (s keySet) free(ctx context.Context, c *claim) error {
	_, err := s.forEachKey(ctx, func(pipe goredis.Pipeliner, key string) *goredis.Cmd {
		return pipe.Eval(ctx, deleteIfOwner, []string{key}, c.token)
	})
	return err
}

// forEachKey sends a command for each key in one pipeline, and reports whether every reply was OK or 1.
func (s keySet) forEachKey(ctx context.Context, command func(goredis.Pipeliner, string) *goredis.Cmd) (bool, error) {
	pipe := s.redis.Pipeline()
	var replies []*goredis.Cmd
	for _, key := range s.keys {
		replies = append(replies, command(pipe, key))
	}
	_, err := pipe.Exec(ctx)
	if _, err := found(err); err != nil {
		return false, err
	}
	all := true
	for _, reply := range replies {
		if _, err := found(reply.Err()); err != nil {
			return false, err
		}
		all = all && (reply.Val() == "OK" || reply.Val() == int64(1))
	}
	return all, nil
}
