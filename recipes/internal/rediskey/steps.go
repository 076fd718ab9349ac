package rediskey

import (
	"context"
	"errors"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

// Claim is one attempt on a key. No other attempt has its value, so a request that arrives late
// can never extend or delete a later hold.
type Claim struct{ Key, Value string }

// Steps are the requests that a lock is made of. After an error, their effect is unknown.
type Steps struct {
	// Take sets the key if it is free, or returns ErrBusy.
	Take func(context.Context, Claim) (token int64, err error)
	// Extend restarts the time to live if the key is still the claim's, or returns ErrLost.
	Extend func(context.Context, Claim) error
	// Delete removes the key if it is still the claim's, or returns ErrLost.
	Delete func(context.Context, Claim) error
	// Deadline says how long a Take or an Extend that has just succeeded can be relied on.
	Deadline func(sent time.Time) time.Time
}

// The scripts go by EVAL, not EVALSHA: they are hardly longer than their digests, and a primary that
// is new or restarted then costs no extra round trip when time is shortest.
const (
	ifOurs       = `if redis.call('get', KEYS[1]) ~= ARGV[1] then return false end `
	extendScript = ifOurs + `return redis.call('pexpire', KEYS[1], ARGV[2])`
	deleteScript = ifOurs + `return redis.call('del', KEYS[1])`
)

func (c *Client) plainSteps() Steps {
	return Steps{
		Take: func(ctx context.Context, claim Claim) (int64, error) {
			return 0, nilMeans(ErrBusy, c.Send(ctx, "set", claim.Key, claim.Value, "nx", "px", c.TTL.Milliseconds()))
		},
		Extend: func(ctx context.Context, claim Claim) error { return c.extend(ctx, c.rdb, claim) },
		Delete: func(ctx context.Context, claim Claim) error {
			return nilMeans(ErrLost, c.Send(ctx, "eval", deleteScript, 1, claim.Key, claim.Value))
		},
		Deadline: func(sent time.Time) time.Time { return Deadline(sent, c.TTL) },
	}
}

func (c *Client) extend(ctx context.Context, via sender, claim Claim) error {
	return nilMeans(ErrLost, send(ctx, via, "eval", extendScript, 1, claim.Key, claim.Value, c.TTL.Milliseconds()))
}

// Send runs a command at most once.
func (c *Client) Send(ctx context.Context, args ...any) *goredis.Cmd {
	return send(ctx, c.rdb, args...)
}

// sender is a pool of connections, or one connection.
type sender interface {
	Process(context.Context, goredis.Cmder) error
}

// once is a command that go-redis does not resend, whatever the client's MaxRetries. A resent SET NX
// would be refused by its own key, and the caller would never learn that it had one to clean up.
type once struct{ *goredis.Cmd }

func (once) NoRetry() bool { return true }

func send(ctx context.Context, via sender, args ...any) *goredis.Cmd {
	cmd := goredis.NewCmd(ctx, args...)
	cmd.SetErr(via.Process(ctx, once{cmd}))
	return cmd
}

func nilMeans(refusal error, cmd *goredis.Cmd) error {
	if errors.Is(cmd.Err(), goredis.Nil) {
		return refusal
	}
	return cmd.Err()
}
