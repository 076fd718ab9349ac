package flawed

import (
	"context"
	"errors"
	"math"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/queue"
)

// releaseFirst breaks ownership when a client that holds nothing releases while another holds.
func releaseFirst() recipes.Recipe {
	return mutex("zk-release-first", "a release deletes the first node in line, whoever owns it", func(line queue.Line) locker {
		return releaseFirstLock{newLocker(line), line}
	})
}

type releaseFirstLock struct {
	locker
	line queue.Line
}

func (l releaseFirstLock) Release(ctx context.Context) error {
	if err := l.locker.Release(ctx); !errors.Is(err, queue.ErrNotHeld) {
		return err // for the holder, the first node is its own
	}
	s, err := l.line.Client.Session(ctx)
	if err != nil {
		return err
	}
	err = s.Do(ctx, func(conn *zk.Conn) error {
		if _, err := conn.Sync(l.line.Dir); err != nil {
			return err
		}
		children, _, err := conn.Children(l.line.Dir)
		first, lowest := "", int64(math.MaxInt64)
		for _, child := range children {
			if place, ok := queue.Lock.Rival(child); ok && place < lowest {
				first, lowest = child, place
			}
		}
		if first == "" {
			return err
		}
		return conn.Delete(l.line.Dir+"/"+first, -1)
	})
	if errors.Is(err, zk.ErrNoNode) {
		return nil
	}
	return err
}
