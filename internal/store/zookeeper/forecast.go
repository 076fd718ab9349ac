package zookeeper

import (
	"context"
	"errors"
	"path"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/internal/network"
)

// Succeeds tries the request, or each part of a multi in turn, on a copy of the nodes that it names.
// It looks at paths, parents and versions, but not at ACLs or quotas.
func (s *session) Succeeds(ctx context.Context, m *network.Message) bool {
	body, _ := frame(m.Data)
	f := forecast{admin: s.admin, nodes: map[string]*zk.Stat{}}
	for _, part := range readRequest(new(reader(body))).parts {
		if f.apply(ctx, part) != nil {
			return false
		}
	}
	return true
}

// forecast is some nodes as they would be after the edits so far. A nil one does not exist.
type forecast struct {
	admin *admin
	nodes map[string]*zk.Stat
}

func (f forecast) stat(ctx context.Context, name string) (*zk.Stat, error) {
	if stat, known := f.nodes[name]; known {
		return stat, nil
	}
	stat, err := f.admin.stat(ctx, name)
	f.nodes[name] = stat
	return stat, err
}

// apply makes the edit, or says why the servers would not.
func (f forecast) apply(ctx context.Context, e edit) error {
	if e.op == create {
		return f.create(ctx, e)
	}
	const anyVersion = -1
	stat, err := f.stat(ctx, e.path)
	switch {
	case err != nil:
		return err
	case stat == nil:
		return zk.ErrNoNode
	case e.version != anyVersion && e.version != stat.Version:
		return zk.ErrBadVersion
	case e.op == setData:
		stat.Version++
	case e.op == deleteNode && stat.NumChildren > 0:
		return zk.ErrNotEmpty
	case e.op == deleteNode:
		parent, err := f.stat(ctx, path.Dir(e.path))
		if parent == nil {
			return errors.Join(err, zk.ErrNoNode)
		}
		parent.NumChildren--
		f.nodes[e.path] = nil
	}
	return nil
}

func (f forecast) create(ctx context.Context, e edit) error {
	name := e.path
	if e.sequential {
		name += "N" // It stands for the server's number, so the path may end in a slash or be another node's.
	}
	existing, err := f.stat(ctx, name)
	if err != nil {
		return err
	}
	parent, err := f.stat(ctx, path.Dir(name))
	switch {
	case err != nil:
		return err
	case parent == nil:
		return zk.ErrNoNode
	case sessionOf(parent) != 0:
		return zk.ErrNoChildrenForEphemerals
	case existing != nil && !e.sequential:
		return zk.ErrNodeExists
	}
	parent.NumChildren++
	f.nodes[name] = new(zk.Stat)
	if e.ephemeral {
		f.nodes[name].EphemeralOwner = 1 // Any session will do.
	}
	return nil
}
