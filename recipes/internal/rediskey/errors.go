package rediskey

import (
	"errors"
	"slices"

	goredis "github.com/redis/go-redis/v9"
)

// The errors that package redis exports, and explains.
var (
	ErrBusy     = errors.New("redis: the lock is busy")
	ErrLost     = errors.New("redis: the hold was lost")
	ErrReleased = errors.New("redis: the hold was released")
	ErrNotHeld  = errors.New("redis: the lock is not held by this mutex")
	ErrClosed   = errors.New("redis: the lock client is closed")
)

// permanent reports whether the server has refused in a way that neither time nor a failover cures.
func permanent(err error) bool {
	refusals := []string{"NOAUTH", "WRONGPASS", "NOPERM", "WRONGTYPE", "MOVED", "CROSSSLOT", "unknown command"}
	return slices.ContainsFunc(refusals, func(prefix string) bool { return goredis.HasErrorPrefix(err, prefix) })
}
