package presence

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"maps"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/recipes/internal/session"
)

// Children is the data of a node's children, by name.
type Children map[string][]byte

// List reads the children of dir once. A missing dir has none.
func List(ctx context.Context, client *session.Client, dir string) (Children, error) {
	return session.Ask(ctx, client, func(conn *zk.Conn) (Children, error) {
		names, err := session.SyncedChildren(conn, dir)
		children := Children{}
		for _, name := range names {
			data, _, err := conn.Get(dir + "/" + name)
			if err == nil {
				children[name] = data
			} else if !errors.Is(err, zk.ErrNoNode) {
				return nil, err
			}
		}
		return children, err
	})
}

// Follow yields the children of dir, and again whenever they differ. It ends with an error: the
// context's, the client's or a refusal.
func Follow(ctx context.Context, client *session.Client, dir string) iter.Seq2[Children, error] {
	return func(yield func(Children, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		m := &mirror{dir: dir}
		for {
			children, err := session.Detach(ctx, client, func(s *session.Session) (Children, error) { return m.next(ctx, s) })
			if !yield(children, err) || err != nil {
				return
			}
		}
	}
}

// mirror is a copy of a node's children, with a watch on the list and one on each child.
type mirror struct {
	dir      string
	session  *session.Session // that the watches are in
	watches  *session.Watches
	names    []string
	children Children // nil before the first reading
}

// listKey is the key of the watch on the list, which no child has for a name.
const listKey = ""

// next returns the children once they differ from the copy.
func (m *mirror) next(ctx context.Context, s *session.Session) (Children, error) {
	for {
		if m.session != s {
			m.session, m.watches = s, s.NewWatches()
		} else if err := m.watches.Wait(ctx); err != nil {
			return nil, err
		}
		children, err := m.read(ctx)
		if err != nil {
			return nil, err
		}
		if m.children == nil || !maps.EqualFunc(children, m.children, bytes.Equal) {
			m.children = children
			return children, nil
		}
	}
}

// read asks the server only for what is no longer watched.
func (m *mirror) read(ctx context.Context) (Children, error) {
	if !m.watches.Has(listKey) {
		if err := m.session.Retry(ctx, func(conn *zk.Conn) error { return m.list(ctx, conn) }); err != nil {
			return nil, err
		}
	}
	children := Children{}
	for _, name := range m.names {
		if m.watches.Has(name) {
			children[name] = m.children[name]
			continue
		}
		node, err := m.session.Watch(ctx, m.dir+"/"+name)
		if err != nil {
			return nil, err
		}
		if node.Changed != nil {
			children[name] = node.Data
			m.watches.Add(ctx, name, node.Changed)
		}
	}
	return children, nil
}

// list watches the list of children or, while there is no dir, for it to be made.
func (m *mirror) list(ctx context.Context, conn *zk.Conn) error {
	for {
		names, _, changed, err := conn.ChildrenW(m.dir)
		if errors.Is(err, zk.ErrNoNode) {
			var exists bool
			if exists, _, changed, err = conn.ExistsW(m.dir); exists && err == nil {
				continue
			}
		}
		if err == nil {
			m.names = names
			m.watches.Add(ctx, listKey, changed)
		}
		return err
	}
}
