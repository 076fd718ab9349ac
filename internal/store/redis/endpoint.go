package redis

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/wait"
)

// endpoint is one address that follows the primary, as a managed Redis offers, for clients that
// cannot ask a Sentinel. When the Sentinels name another primary, it closes its connections.
type endpoint struct {
	addr string
	stop context.CancelFunc

	mu      sync.Mutex
	primary *node
	conns   map[net.Conn]bool
}

func (c *cluster) openEndpoint() (_ *endpoint, err error) {
	e := &endpoint{primary: c.servers[0], conns: map[net.Conn]bool{}}
	ctx, stop := context.WithCancel(context.Background())
	e.stop = stop
	e.follow(ctx, c)
	go wait.Until(ctx, 50*time.Millisecond, func() (bool, error) { //nolint:errcheck // It ends only with the cluster.
		e.follow(ctx, c)
		return false, nil
	})
	e.addr, err = c.site.Network.Relay(e.dial)
	return e, err
}

func (e *endpoint) follow(ctx context.Context, c *cluster) {
	named, _ := c.sentinels[0].admin.Do(ctx, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", primaryName).StringSlice()
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, n := range c.servers {
		if len(named) == 2 && named[1] == store.Port(n.front) && n != e.primary {
			e.primary = n
			for conn := range e.conns {
				_ = conn.Close()
			}
		}
	}
}

func (e *endpoint) current() *node {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.primary
}

func (e *endpoint) dial() (net.Conn, func(), error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	conn, err := net.Dial("tcp", e.primary.addr)
	if err != nil {
		return nil, nil, err
	}
	e.conns[conn] = true
	return conn, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.conns, conn)
	}, nil
}
