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
	return redisMutex(name, about, timeout, func(client *rediskey.Client, key string) redisLocker {
		replace(client)
		return client.Mutex(key)
	})
}

// redisLocker is the sound Redis mutex, or something that stands in for it.
type redisLocker = adapt.Locker[*rediskey.Hold]

// redisMutex returns a recipe that makes the sound Redis mutex's promises, and whose locks come from build.
func redisMutex(name, about string, timeout func(lease time.Duration) time.Duration, build func(*rediskey.Client, string) redisLocker) recipes.Recipe {
	recipe := recipes.Recipe{
		Name:       name,
		About:      about,
		Topologies: []string{redisadapt.Single, redisadapt.Sentinel},
		Promises:   []recipes.Promise{recipes.Renewing},
	}
	return redisadapt.Mutex(recipe, timeout,
		func(primaries redisadapt.Primaries, config recipes.Config) (redisLocker, io.Closer, error) {
			client := rediskey.New(primaries[0], config.Lease)
			return build(client, config.Resource), client, nil
		})
}
