package shapes

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/lockpick/lockpick/recipes"
)

// tracking uses client-side caching as its wake-up. A waiter reads the key on a tracked connection,
// and the server pushes an invalidation when the key is next renewed, deleted or expired.
func tracking() recipes.Recipe {
	return onRedis(recipes.Recipe{
		Name:     "shape-tracking",
		About:    "waiters are woken by the invalidations of RESP3 client-side caching",
		Promises: []recipes.Promise{recipes.Renewing},
	}, dialect{resp: 3}, func(r *redisClient) protocol {
		t := &tracker{redis: r}
		return protocol{take: r.setIfAbsent, renew: r.extendKey, free: r.deleteKey, wait: t.wait, stopWaiting: t.hangUp}
	})
}

// tracker has a connection with tracking on, for the length of one acquire.
type tracker struct {
	redis *redisClient
	conn  *rawConn
}

func (t *tracker) wait(ctx context.Context, limit time.Duration) error {
	taken, err := t.readKey(ctx)
	if err == nil && taken {
		err = t.awaitInvalidation(ctx, limit)
	}
	if err != nil {
		t.hangUp()
	}
	return err
}

// readKey reports whether the key exists, and has the server track it.
func (t *tracker) readKey(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, t.redis.patience)
	defer cancel()
	if t.conn == nil {
		if err := t.connect(ctx); err != nil {
			return false, err
		}
	}
	reply, err := t.conn.do(ctx, "get", t.redis.key)
	return reply.kind != respNull, err
}

func (t *tracker) connect(ctx context.Context) (err error) {
	if t.conn, err = dialRaw(ctx, t.redis.config.Servers[0]); err != nil {
		return err
	}
	if _, err := t.conn.do(ctx, "hello", "3"); err != nil {
		return err
	}
	_, err = t.conn.do(ctx, "client", "tracking", "on")
	return err
}

// awaitInvalidation returns when a push begins to arrive, and leaves it for the next command to skip.
func (t *tracker) awaitInvalidation(ctx context.Context, limit time.Duration) error {
	conn := t.conn
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()
	if err := conn.SetReadDeadline(time.Now().Add(limit)); err != nil {
		return err
	}
	if _, err := conn.reader.Peek(1); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	}
	return conn.SetReadDeadline(time.Time{})
}

func (t *tracker) hangUp() {
	if t.conn != nil {
		_ = t.conn.Close() // It may be closed already.
		t.conn = nil
	}
}
