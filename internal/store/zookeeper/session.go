package zookeeper

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/wait"
)

// session follows one client's sessions on the wire.
type session struct {
	admin    *admin
	witness  *witness
	link     *network.Link
	resource string

	mu      sync.Mutex
	addrs   []string // the client's proxies
	ids     []int64
	current credentials // the last that reached the client
	conn    *network.Conn
}

func (s *session) addresses() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.addrs
}

func (s *session) numberOf(id int64) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.ids, id) {
		s.ids = append(s.ids, id)
	}
	return slices.Index(s.ids, id) + 1
}

// tell calls f with the watch on the client's resource, if there is one.
func (s *session) tell(f func(*watch)) { s.witness.update(s.resource, f) }

func (s *session) observe(m *network.Message) {
	if m.Kind == network.Request && !m.Ping {
		s.tell(func(w *watch) { w.delivered(m) })
	}
	if m.Handshake && m.Kind == network.Reply && m.Result == network.OK {
		body := reader(m.Data[4:])
		s.mu.Lock()
		defer s.mu.Unlock()
		s.current, s.conn = readCredentials(&body), m.Conn
	}
}

func (s *session) latest() (credentials, *network.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current, s.conn
}

func (s *session) Number() int {
	current, _ := s.latest()
	return s.numberOf(current.id)
}

// Expire joins the session with its password and closes it. The owner's own reconnect waits
// meanwhile, or it would take the session back.
func (s *session) Expire(ctx context.Context, fire func()) error {
	current, _ := s.latest()
	if current.id == 0 { // It opens a session only to acquire.
		return store.ErrNothingToHit
	}
	defer s.link.Hold(func(m *network.Message) bool { return m.Handshake && m.Dir == network.Up })()
	ctx, cancel := context.WithTimeoutCause(ctx, current.lease+2*time.Second, store.ErrNoTarget)
	defer cancel()
	server, fired := s.link.Server(), false
	return wait.Until(ctx, 10*time.Millisecond, func() (bool, error) {
		// Joining the session closes the owner's connection, which it must not learn before the fault has fired.
		tellOwner := s.link.Hold(func(m *network.Message) bool { return m.EOF && m.Dir == network.Down })
		defer tellOwner()
		err := takeOver(ctx, s.admin.addrs[server%len(s.admin.addrs)], current, func() {
			if !fired && fire != nil {
				fire()
			}
			fired = true
			tellOwner()
		})
		server++
		gone := err == nil
		if gone {
			s.tell(func(w *watch) { w.expired(current.id) })
		}
		if gone && !fired {
			return true, store.ErrNothingToHit
		}
		return gone, nil
	})
}

// takeOver closes a session. With no error, the session is surely gone.
func takeOver(ctx context.Context, addr string, c credentials, joined func()) error {
	conn, err := dial(ctx, addr)
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // The exchange is over.
	exchange := func(request []byte) (*reader, error) {
		var size uint32
		_, err := conn.Write(request)
		if err = errors.Join(err, binary.Read(conn, binary.BigEndian, &size)); err != nil {
			return nil, err
		}
		body := make(reader, min(size, 1024))
		_, err = io.ReadFull(conn, body)
		return &body, err
	}
	welcome, err := exchange(framed(int32(0), int64(0), int32(c.lease.Milliseconds()), c.id, c.password, false))
	if err != nil || readCredentials(welcome).id == 0 {
		return err
	}
	joined()
	_, err = exchange(framed(int32(1), int32(opClose)))
	return err
}

// Linger pings on the client's socket in its place: an open socket alone keeps no session alive.
func (s *session) Linger() (func(), error) {
	current, conn := s.latest()
	if !slices.Contains(s.link.Conns(), conn) {
		return nil, store.ErrNothingToHit
	}
	release := s.link.Hold(func(m *network.Message) bool {
		if m.Conn == conn {
			return m.Dir == network.Down || m.EOF
		}
		return m.Handshake && m.Resumes && s.id() == current.id
	})
	ctx, stop := context.WithCancel(context.Background())
	go wait.Until(ctx, current.lease/5, func() (bool, error) { //nolint:errcheck // It ends only with the heal.
		conn.Inject(framed(int32(xidPing), int32(opPing)))
		return false, nil
	})
	return func() {
		stop()
		release()
	}, nil
}

func (s *session) id() int64 {
	current, _ := s.latest()
	return current.id
}

// Owns leaves out the nodes of sessions that the client has given up: the server removes those.
func (s *session) Owns(ctx context.Context) (owned []string, err error) {
	nodes, err := s.admin.walk(ctx, s.resource)
	for _, n := range nodes {
		if n.owner != 0 && n.owner == s.id() {
			owned = append(owned, n.path)
		}
	}
	return owned, err
}
