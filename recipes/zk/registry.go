package zk

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	gozk "github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/recipes/internal/presence"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// Registry is a directory of the live instances of services, laid out as Curator's service discovery
// has it: an ephemeral node at base/NAME/ID for each. Goroutines can share it.
type Registry struct {
	sessions *session.Client
	base     string
}

// Registration keeps one instance listed.
type Registration struct {
	node *presence.Node
}

// Registry returns the registry under a base path, such as "/services".
func (c *Client) Registry(base string) *Registry { return &Registry{c.sessions, base} }

// Register returns once the instance is listed, and lists it again whenever its session or its node is
// lost. While another session has the same id, as that of a crashed process may, it waits for that
// one to go. After an error there is nothing to close.
func (r *Registry) Register(ctx context.Context, instance Instance) (*Registration, error) {
	path, err := r.path(instance.Name, instance.ID)
	if err != nil {
		return nil, err
	}
	data, err := instance.encode()
	if err != nil {
		return nil, fmt.Errorf("zk: encode %s: %w", path, err)
	}
	node, err := presence.Place(ctx, r.sessions, path, data, presence.Keep)
	if err != nil {
		return nil, err
	}
	return &Registration{node}, nil
}

// Close removes the instance for good. If the context ends first, that goes on in the background, and
// Close can be called again to wait for it.
func (r *Registration) Close(ctx context.Context) error { return r.node.Remove(ctx) }

// List returns the instances of a service, in the order of their ids.
func (r *Registry) List(ctx context.Context, name string) ([]Instance, error) {
	dir, err := r.path(name)
	if err != nil {
		return nil, err
	}
	children, err := presence.List(ctx, r.sessions, dir)
	return r.decode(dir, children), err
}

// Watch yields the instances of a service as List does, and again whenever they change, across lost
// connections and sessions. A slow loop skips to the latest. It ends with an error: the context's,
// [ErrClosed] or a refusal.
func (r *Registry) Watch(ctx context.Context, name string) iter.Seq2[[]Instance, error] {
	return func(yield func([]Instance, error) bool) {
		dir, err := r.path(name)
		if err != nil {
			yield(nil, err)
			return
		}
		for children, err := range presence.Follow(ctx, r.sessions, dir) {
			if !yield(r.decode(dir, children), err) {
				return
			}
		}
	}
}

func (r *Registry) path(names ...string) (string, error) {
	path := strings.TrimSuffix(r.base, "/")
	for _, name := range names {
		if strings.Contains(name, "/") {
			return "", fmt.Errorf("%w: %q has a slash in it", gozk.ErrInvalidPath, name)
		}
		path += "/" + name
	}
	return path, session.CheckPath(path)
}

// decode skips what it cannot read, so that one stray node does not hide a whole service.
func (r *Registry) decode(dir string, children presence.Children) (instances []Instance) {
	for _, id := range slices.Sorted(maps.Keys(children)) {
		instance, err := decodeInstance(children[id])
		if err != nil {
			r.sessions.Logger().Warn("not an instance", "path", dir+"/"+id, "error", err)
			continue
		}
		instances = append(instances, instance)
	}
	return instances
}
