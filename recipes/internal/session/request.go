package session

import (
	"context"
	"errors"

	"github.com/go-zookeeper/zk"
)

var (
	// ErrEnded means that the session is over, and its ephemeral nodes with it.
	ErrEnded = errors.New("zk: session has ended")
	// ErrInterrupted means that a request got no answer, and may or may not have taken effect.
	ErrInterrupted = errors.New("zk: connection lost before the reply")
)

// Do waits for a connection and makes the call once. The context ends the wait but not the call:
// whoever sent a write has to learn what became of it.
func (s *Session) Do(ctx context.Context, call func(*zk.Conn) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	up := s.up
	s.mu.Unlock()
	select {
	case <-up:
	case <-s.Done():
		return ErrEnded
	case <-ctx.Done():
		return ctx.Err()
	}

	switch err := call(s.conn); {
	case err == nil:
		return nil
	case errors.Is(err, zk.ErrSessionExpired), s.ctx.Err() != nil:
		s.end()
		return ErrEnded
	case errors.Is(err, zk.ErrSessionMoved):
		// A handshake that we gave up on has arrived somewhere else. Only a new one undoes that.
		s.cut()
		return ErrInterrupted
	case errors.Is(err, zk.ErrConnectionClosed):
		return ErrInterrupted
	default:
		return err
	}
}

// Retry repeats a call until it is answered. The call must be harmless to make twice.
func (s *Session) Retry(ctx context.Context, call func(*zk.Conn) error) error {
	for {
		if err := s.Do(ctx, call); !errors.Is(err, ErrInterrupted) {
			return err
		}
	}
}

// Ask repeats a call until it is answered, in whichever session that takes, and returns as soon as
// the context ends. The call may then still be under way, so it must share nothing but its result.
func Ask[T any](ctx context.Context, c *Client, call func(*zk.Conn) (T, error)) (T, error) {
	return Detach(ctx, c, func(s *Session) (result T, err error) {
		err = s.Retry(ctx, func(conn *zk.Conn) (err error) {
			result, err = call(conn)
			return err
		})
		return result, err
	})
}
