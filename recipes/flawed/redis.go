package flawed

import (
	"io"
	"time"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/adapt"
	"github.com/lockpick/lockpick/recipes/internal/redisadapt"
	"github.com/lockpick/lockpick/recipes/internal/rediskey"
)

// onRedis returns the sound Redis mutex with one of its steps replaced.
func onRedis(name, about string, timeout func(lease time.Duration) time.Duration, replace func(*rediskey.Client)) recipes.Recipe {
	recipe := recipes.Recipe{Name: name, About: about, Topologies: []string{redisadapt.Single, redisadapt.Sentinel}}
	return redisadapt.Mutex(recipe, timeout,
		func(primaries redisadapt.Primaries, config recipes.Config) (adapt.Locker[*rediskey.Hold], io.Closer, error) {
			client := rediskey.New(primaries[0], config.Lease)
			replace(client)
			return client.Mutex(config.Resource), client, nil
		})
}
