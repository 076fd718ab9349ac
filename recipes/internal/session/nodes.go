package session

import (
	"context"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/go-zookeeper/zk"
)

// CleanUp calls remove until it succeeds or the session ends, since a node left behind would stay
// for as long as the session does. It reports each refusal, and then pauses.
func (s *Session) CleanUp(node string, remove func(context.Context) error, refused func(error)) {
	for {
		err := remove(context.Background())
		if err == nil || errors.Is(err, ErrEnded) {
			return
		}
		s.config.Logger.Warn("cannot remove a node", "path", node, "error", err)
		refused(err)
		select {
		case <-time.After(s.Timeout()):
		case <-s.Done():
			return
		}
	}
}

// SyncedChildren lists dir once the server has caught up with its leader. A missing dir is empty.
func SyncedChildren(conn *zk.Conn, dir string) ([]string, error) {
	if _, err := conn.Sync(dir); err != nil {
		return nil, err
	}
	children, _, err := conn.Children(dir)
	return children, Except(err, zk.ErrNoNode)
}

// Except returns err, unless it is the one that does no harm.
func Except(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}

// CheckPath refuses a path that a recipe cannot live at.
func CheckPath(p string) error {
	if !path.IsAbs(p) || path.Clean(p) != p || p == "/" {
		return fmt.Errorf("%w: %q is not a clean, absolute path below the root", zk.ErrInvalidPath, p)
	}
	return nil
}

// Create makes a node, and its missing ancestors as containers. It is no error that the node exists,
// which is also how a create looks when it is repeated.
func (s *Session) Create(ctx context.Context, node string, data []byte, flags int32) error {
	create := (*zk.Conn).Create
	if flags == zk.FlagContainer {
		create = (*zk.Conn).CreateContainer
	}
	for {
		err := s.Retry(ctx, func(conn *zk.Conn) error {
			_, err := create(conn, node, data, flags, s.ACL())
			return err
		})
		if !errors.Is(err, zk.ErrNoNode) || node == "/" {
			return Except(err, zk.ErrNodeExists)
		}
		if err := s.MakeContainer(ctx, path.Dir(node)); err != nil {
			return err
		}
	}
}

// MakeContainer creates dir and its missing ancestors as containers. The server removes empty
// containers when it likes, so the caller must be ready to find dir gone again.
func (s *Session) MakeContainer(ctx context.Context, dir string) error {
	return s.Create(ctx, dir, []byte{}, zk.FlagContainer)
}
