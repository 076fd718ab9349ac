package rediskey

import (
	"context"
	"fmt"
)

// fenceSuffix makes the name of the key that keeps a lock's latest token.
const fenceSuffix = ":fence"

// The token never falls behind the server's clock in microseconds, so it goes on rising even when
// its key is evicted or the data is lost. Lua's numbers hold such values exactly until the year 2255.
const fencedTakeScript = `if not redis.call('set', KEYS[1], ARGV[1], 'nx', 'px', ARGV[2]) then return false end
local now = redis.call('time')
local token = math.max((tonumber(redis.call('get', KEYS[2])) or 0) + 1, now[1] * 1000000 + now[2])
redis.call('set', KEYS[2], string.format('%.0f', token))
return token`

// Replicate gives every grant a fencing token, and counts a grant or a renewal only once that many
// replicas have it.
func (c *Client) Replicate(replicas int) {
	c.Steps.Take = func(ctx context.Context, claim Claim) (token int64, err error) {
		err = c.replicated(ctx, replicas, func(via sender) error {
			cmd := send(ctx, via, "eval", fencedTakeScript, 2, claim.Key, claim.Key+fenceSuffix, claim.Value, c.TTL.Milliseconds())
			token, _ = cmd.Val().(int64)
			return nilMeans(ErrBusy, cmd)
		})
		return token, err
	}
	c.Steps.Extend = func(ctx context.Context, claim Claim) error {
		return c.replicated(ctx, replicas, func(via sender) error { return c.extend(ctx, via, claim) })
	}
}

// replicated writes, and then waits for the replicas. WAIT speaks only for the connection that it is
// sent on, so both use one that is set aside, and that fails rather than reconnects.
func (c *Client) replicated(ctx context.Context, replicas int, write func(sender) error) error {
	conn := c.rdb.Conn()
	defer func() { _ = conn.Close() }() // it only goes back to the pool
	if err := write(conn); err != nil || replicas == 0 {
		return err
	}
	// The server must give up before the client does. Zero would mean never.
	limit := max(c.rdb.Options().ReadTimeout.Milliseconds()/2, 1)
	acknowledged, err := send(ctx, conn, "wait", replicas, limit).Int()
	if err == nil && acknowledged < replicas {
		return fmt.Errorf("%d of %d replicas acknowledged within %d ms", acknowledged, replicas, limit)
	}
	return err
}
