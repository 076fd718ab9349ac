package shapes

import (
	"context"
	"errors"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/recipes"
)

// transaction needs no scripts. Each change is made only if the key has not changed since it was read.
func transaction() recipes.Recipe {
	return onRedis(recipes.Recipe{
		Name:     "shape-watch",
		About:    "WATCH, MULTI and EXEC for every change, and no scripts",
		Promises: []recipes.Promise{recipes.Renewing},
	}, dialect{}, func(r *redisClient) protocol {
		return protocol{
			take: func(ctx context.Context, c *claim) (bool, error) {
				taken, err := changeIfValue(ctx, r, "", "psetex", r.key, r.ttl, c.token)
				if errors.Is(err, goredis.TxFailedErr) {
					return false, nil // A rival was quicker.
				}
				return taken, err
			},
			renew: func(ctx context.Context, c *claim) (bool, error) {
				return changeIfValue(ctx, r, c.token, "pexpire", r.key, r.ttl)
			},
			free: func(ctx context.Context, c *claim) error {
				_, err := changeIfValue(ctx, r, c.token, "del", r.key)
				return err
			},
		}
	})
}

// changeIfValue runs the command if the key has the expected value, which is empty for no key. It
// returns TxFailedErr if the key changed or expired in between.
func changeIfValue(ctx context.Context, r *redisClient, expected string, command ...any) (changed bool, err error) {
	err = r.Watch(ctx, func(tx *goredis.Tx) error {
		value, err := tx.Get(ctx, r.key).Result()
		if err != nil && !errors.Is(err, goredis.Nil) {
			return err
		}
		if value != expected {
			return nil
		}
		_, err = tx.TxPipelined(ctx, func(multi goredis.Pipeliner) error {
			return multi.Do(ctx, command...).Err()
		})
		changed = err == nil
		return err
	}, r.key)
	return changed, err
}
