package session

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/go-zookeeper/zk"
)

// Session is one ZooKeeper session, across as many connections as it takes.
type Session struct {
	config Config
	conn   *zk.Conn
	lease  lease
	ctx    context.Context
	end    context.CancelFunc
	closed chan struct{} // the session has ended and its connection is gone

	mu        sync.Mutex
	wire      *wire
	connected bool
	up        chan struct{} // closed while connected
	down      chan struct{} // closed when the present connection, or else the next, is lost
}

// open waits, as long as ctx allows, for a session that lasts no longer than life.
func open(ctx, life context.Context, config Config) (*Session, error) {
	s := &Session{
		config: config,
		lease:  lease{timeout: config.Timeout},
		closed: make(chan struct{}),
		up:     make(chan struct{}),
		down:   make(chan struct{}),
	}
	s.ctx, s.end = context.WithCancel(life)
	servers := &hosts{session: s}
	_, events, err := zk.Connect(config.Servers, config.Timeout,
		func(conn *zk.Conn) { s.conn = conn }, // dialling starts before Connect returns
		zk.WithHostProvider(servers),
		zk.WithDialer(servers.dial),
		zk.WithEventCallback(s.onEvent),
		zk.WithMaxConnBufferSize(bufferSize),
		zk.WithLogger(debugLog{config.Logger}),
		zk.WithLogInfo(false),
	)
	if err != nil {
		s.end()
		return nil, err
	}
	context.AfterFunc(s.ctx, func() { s.shutDown(events) })
	if err := s.Retry(ctx, s.authenticate); err != nil {
		s.end()
		return nil, err
	}
	return s, nil
}

func (s *Session) authenticate(conn *zk.Conn) error {
	for _, credential := range s.config.Auth {
		if err := conn.AddAuth(credential.Scheme, credential.Secret); err != nil {
			return fmt.Errorf("authenticate with scheme %q: %w", credential.Scheme, err)
		}
	}
	return nil
}

func (s *Session) shutDown(events <-chan zk.Event) {
	// Close waits a second for its reply even when there is no connection to send it on. The end
	// of the events says sooner that the library has stopped.
	go func() {
		s.conn.Close()
		s.cut()
	}()
	for running := true; running; {
		_, running = <-events
	}
	s.cut()
	close(s.closed)
}

// onEvent runs on the library's own goroutine, so an expired session has ended here before the
// library can dial for a new one.
func (s *Session) onEvent(event zk.Event) {
	if event.Type != zk.EventSession {
		return
	}
	switch event.State {
	case zk.StateExpired:
		s.config.Logger.Warn("session expired", "server", event.Server)
		s.end()
	case zk.StateHasSession:
		s.setConnected(true)
	case zk.StateDisconnected:
		s.setConnected(false)
	}
}

func (s *Session) setConnected(connected bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.connected == connected {
		return
	}
	s.connected = connected
	if connected {
		close(s.up)
		return
	}
	close(s.down)
	s.up, s.down = make(chan struct{}), make(chan struct{})
}

func (s *Session) cut() {
	s.mu.Lock()
	w := s.wire
	s.mu.Unlock()
	if w != nil {
		_ = w.Close() // it may be closed already
	}
}

// Done is closed when the session has ended.
func (s *Session) Done() <-chan struct{} { return s.ctx.Done() }

// Disconnected is closed when the present connection is lost or, if there is none, the next.
func (s *Session) Disconnected() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.down
}

// Owns reports whether a node is one of the session's ephemeral nodes.
func (s *Session) Owns(node *zk.Stat) bool {
	return node.EphemeralOwner != 0 && node.EphemeralOwner == s.conn.SessionID()
}

// ACL is the access list for new nodes.
func (s *Session) ACL() []zk.ACL { return s.config.ACL }

// Timeout is the session timeout that the server granted.
func (s *Session) Timeout() time.Duration { return s.lease.read().timeout }

// Deadline is the time until which the session cannot time out. Only committed writes move it.
// It is the zero time once the session has ended.
func (s *Session) Deadline() time.Time {
	if s.ctx.Err() != nil {
		return time.Time{}
	}
	return s.lease.read().deadline
}

// RenewAt is when a client that depends on the deadline should next commit a write.
func (s *Session) RenewAt() time.Time { return s.lease.read().renewAt }

// LastContact is when the last request that a server answered was sent. It shows that the server
// is there, and nothing about the session.
func (s *Session) LastContact() time.Time { return s.lease.read().contact }

// debugLog passes the library's remarks on at the debug level.
type debugLog struct{ *slog.Logger }

func (l debugLog) Printf(format string, args ...any) {
	if l.Enabled(context.Background(), slog.LevelDebug) {
		l.Debug(fmt.Sprintf(format, args...))
	}
}
