// Package session keeps a ZooKeeper session for the recipes, and knows until when the ensemble is
// sure not to end it.
//
// go-zookeeper replaces an expired session silently and sends its queued requests in the new one.
// Here each Session has a zk.Conn of its own that dies with it, so a request acts in the session it
// was made for or not at all.
package session

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"sync"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/wait"
)

// ErrClosed means that the client has been closed.
var ErrClosed = errors.New("zk: client is closed")

// Config says how to reach an ensemble. Only Servers and Timeout are required.
type Config struct {
	Servers []string
	Timeout time.Duration // the session timeout to ask for
	ACL     []zk.ACL      // for every node that is created; open to all by default
	Auth    []Credential
	Logger  *slog.Logger
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

// Credential is an identity that each session presents.
type Credential struct {
	Scheme string
	Secret []byte
}

// Client has one session at a time, and opens the next when it ends.
type Client struct {
	config Config
	ctx    context.Context
	cancel context.CancelCauseFunc
	done   chan struct{}

	mu       sync.Mutex
	current  *Session
	replaced chan struct{}
}

// Connect returns once the first session is open. The context covers the opening alone.
func Connect(ctx context.Context, config Config) (*Client, error) {
	if config.Timeout < time.Millisecond || config.Timeout.Milliseconds() > math.MaxInt32 {
		return nil, fmt.Errorf("zk: session timeout %v is out of range", config.Timeout)
	}
	if config.ACL == nil {
		config.ACL = zk.WorldACL(zk.PermAll)
	}
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	if config.Dial == nil {
		config.Dial = new(net.Dialer).DialContext
	}
	c := &Client{config: config, done: make(chan struct{}), replaced: make(chan struct{})}
	c.ctx, c.cancel = context.WithCancelCause(context.Background())
	first, err := open(ctx, c.ctx, config)
	if err != nil {
		c.cancel(ErrClosed)
		return nil, fmt.Errorf("zk: connect to %v: %w", config.Servers, err)
	}
	c.current = first
	go c.supervise(first)
	return c, nil
}

func (c *Client) supervise(s *Session) {
	defer close(c.done)
	for {
		<-s.closed
		if c.ctx.Err() != nil {
			return
		}
		next, err := open(c.ctx, c.ctx, c.config)
		if err != nil {
			if c.ctx.Err() == nil {
				c.config.Logger.Warn("cannot open a new session", "error", err)
			}
			_ = wait.For(c.ctx, c.config.Timeout) // the loop looks at the context next
			continue
		}
		s = next
		c.mu.Lock()
		c.current = s
		close(c.replaced)
		c.replaced = make(chan struct{})
		c.mu.Unlock()
	}
}

// Session returns the session in use, waiting for the next if it has ended.
func (c *Client) Session(ctx context.Context) (*Session, error) {
	for {
		c.mu.Lock()
		s, replaced := c.current, c.replaced
		c.mu.Unlock()
		if s.ctx.Err() == nil {
			return s, nil
		}
		select {
		case <-replaced:
		case <-c.ctx.Done():
			return nil, ErrClosed
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Context ends, with the cause ErrClosed, when the client is closed.
func (c *Client) Context() context.Context { return c.ctx }

// Logger is where background work reports trouble.
func (c *Client) Logger() *slog.Logger { return c.config.Logger }

// Close ends the session. If no server can be told, the session is left to expire.
func (c *Client) Close() error {
	c.cancel(ErrClosed)
	<-c.done
	return nil
}
