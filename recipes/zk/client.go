// Package zk provides locks, leader election, a counter and a service registry on ZooKeeper that
// stay safe under lost replies, partitions and expired sessions.
//
// Every grant is a [Hold], which carries a fencing token and ends before the ensemble can time its
// session out. No call leaves a node behind: what cannot be cleaned up at once is cleaned up in the
// background. Node names are those of Apache Curator.
package zk

import (
	"context"
	"log/slog"
	"net"
	"slices"
	"time"

	gozk "github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/recipes/internal/session"
)

// Client is a connection to an ensemble. It reconnects by itself, and opens a new session when
// one expires. It is safe for concurrent use, and any number of locks can share it.
type Client struct {
	sessions *session.Client
}

// Connect returns once it has a session, or the context ends. The servers are host:port pairs. They
// may grant another session timeout than the one asked for, and theirs is the one that counts.
func Connect(ctx context.Context, servers []string, sessionTimeout time.Duration, options ...Option) (*Client, error) {
	config := session.Config{Servers: slices.Clone(servers), Timeout: sessionTimeout}
	for _, option := range options {
		option.apply(&config)
	}
	sessions, err := session.Connect(ctx, config)
	if err != nil {
		return nil, err
	}
	return &Client{sessions}, nil
}

// Close ends every hold and every wait, and then the session, which frees its locks for others. If
// no server can be reached, they are freed when the session times out.
func (c *Client) Close() error { return c.sessions.Close() }

// Option is a setting for [Connect].
type Option struct {
	apply func(*session.Config)
}

// WithACL sets the access list of every node that the client creates, parents included. Everyone
// who shares a lock needs to read, create and delete; herd mutexes, counters and revoking also
// write. The default is open to all.
func WithACL(acl ...gozk.ACL) Option {
	return Option{func(c *session.Config) { c.ACL = slices.Clone(acl) }}
}

// WithAuth adds an identity for each session to present, such as "digest" with "user:password".
func WithAuth(scheme string, secret []byte) Option {
	return Option{func(c *session.Config) {
		c.Auth = append(c.Auth, session.Credential{Scheme: scheme, Secret: slices.Clone(secret)})
	}}
}

// WithLogger reports expired sessions and failed background work as warnings, and lost connections
// at the debug level. The default is silence.
func WithLogger(logger *slog.Logger) Option {
	return Option{func(c *session.Config) { c.Logger = logger }}
}

// WithDialer replaces the plain TCP dialer, for instance with the DialContext of a tls.Dialer.
func WithDialer(dial func(ctx context.Context, network, address string) (net.Conn, error)) Option {
	return Option{func(c *session.Config) { c.Dial = dial }}
}
