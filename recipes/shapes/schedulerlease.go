package shapes

import (
	"context"
	"strconv"
	"time"

	"github.com/lockpick/lockpick/internal/wait"
	"github.com/lockpick/lockpick/recipes"
)

// schedulerLease is a lease as a job scheduler keeps one. It opens a connection for each request, and never
// deletes its key: a release only stops the renewals.
func schedulerLease() recipes.Recipe {
	return onRedis(recipes.Recipe{
		Name:     "shape-scheduler-lease",
		About:    "a lease that is never deleted, with a connection for each request",
		Promises: []recipes.Promise{recipes.Renewing},
		Lacks:    []recipes.Feature{recipes.EarlyRelease},
	}, dialect{}, func(r *redisClient) protocol {
		server, key, ttl := r.config.Servers[0], "jobs:"+r.key+":lease", strconv.FormatInt(r.ttl, 10)
		return protocol{
			take: func(ctx context.Context, c *claim) (bool, error) {
				reply, err := onNewConnection(ctx, server, "SET", key, c.token, "PX", ttl, "NX")
				return reply.text == "OK", err
			},
			renew: func(ctx context.Context, c *claim) (bool, error) {
				reply, err := onNewConnection(ctx, server, "EVAL", extendIfOwner, "1", key, c.token, ttl)
				return reply.text == "1", err
			},
			free: func(context.Context, *claim) error { return nil },
			// Each poll costs a connection, so they are far apart.
			wait: func(ctx context.Context, limit time.Duration) error {
				return wait.For(ctx, min(limit, r.config.Lease/8))
			},
		}
	})
}

func onNewConnection(ctx context.Context, server string, command ...string) (rawValue, error) {
	conn, err := dialRaw(ctx, server)
	if err != nil {
		return rawValue{}, err
	}
	defer func() { _ = conn.Close() }() // The reply has decided the outcome.
	return conn.do(ctx, command...)
}
