package sound

import (
	"io"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/internal/redisadapt"
	"github.com/lockpick/lockpick/recipes/redis"
)

func redisPlain() recipes.Recipe {
	return onRedis(recipes.Recipe{
		Name:       "redis",
		About:      "SET NX PX with a unique value, renewal, and compare-and-delete",
		Topologies: []string{redisadapt.Single, redisadapt.Sentinel},
		Promises:   []recipes.Promise{recipes.Renewing},
	}, func(recipes.Config) []redis.Option { return nil })
}

func redisWait() recipes.Recipe {
	return onRedis(recipes.Recipe{
		Name:       "redis-wait",
		About:      "a Redis lock that waits for every replica, and has a fencing token",
		Topologies: []string{redisadapt.Sentinel, redisadapt.Single},
		Promises:   []recipes.Promise{recipes.Fenced, recipes.Renewing},
	}, func(config recipes.Config) []redis.Option { return []redis.Option{redis.WithReplicas(config.Replicas)} })
}

// onRedis completes a recipe whose clients each have a redis.Client.
func onRedis(recipe recipes.Recipe, options func(recipes.Config) []redis.Option) recipes.Recipe {
	return redisadapt.Mutex(recipe, redisadapt.Timeout,
		func(primaries redisadapt.Primaries, config recipes.Config) (adapt.Locker[*redis.Hold], io.Closer, error) {
			client, err := redis.New(primaries[0], config.Lease, options(config)...)
			if err != nil {
				return nil, nil, err
			}
			return client.Mutex(config.Resource), client, nil
		})
}
