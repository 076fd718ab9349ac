package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/lockpick/lockpick/internal/host"
	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/wait"
)

const (
	// patience is how long servers get to agree on their roles, even on an overloaded machine.
	patience  = time.Minute
	rolesPoll = 15 * time.Millisecond
)

// Cluster is running servers, with every link behind a proxy.
type Cluster struct {
	*Site
	Servers
	Store     Store
	resources atomic.Int64
}

// Open starts a cluster and waits until it serves.
func (s Store) Open(ctx context.Context, spec Spec) (*Cluster, error) {
	layout, lack := s.Plan(spec)
	if lack != "" {
		return nil, fmt.Errorf("%s has no %s", s.Name, lack)
	}
	h, err := s.newHost(ctx)
	if err != nil {
		return nil, err
	}
	c := &Cluster{Site: &Site{Spec: spec, Layout: layout, Host: h, Contained: s.Image != ""}, Store: s}
	if c.Network, err = network.Start(h.Fail); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	route := h.Runtime.Route()
	c.Backbone = c.Network.LinkAt(route.Listen, route.Dial)
	if c.Servers, err = s.Start(c.Site); err == nil {
		err = c.Ready(ctx)
	}
	if err != nil {
		return nil, errors.Join(cmp.Or(h.Err(), err), c.Close())
	}
	return c, nil
}

// Close stops the servers and removes their data.
func (c *Cluster) Close() error {
	if c.Servers != nil {
		c.Servers.Close()
	}
	return errors.Join(c.Host.Close(), c.Network.Close())
}

// Ready waits until every server serves.
func (c *Cluster) Ready(ctx context.Context) error {
	return c.ReadyUnless(ctx, func() bool { return false })
}

// ReadyUnless is Ready, but stops waiting once there is a good reason for a server not to serve.
func (c *Cluster) ReadyUnless(ctx context.Context, excused func() bool) error {
	_, err := c.await(ctx, "all serve", func(roles []Role) bool {
		return excused() || allServe(roles)
	})
	return err
}

func allServe(roles []Role) bool {
	return slices.Contains(roles, Leader) && !slices.Contains(roles, Absent)
}

// Falters looks at the servers twice a second until the context ends, and reports whether one did not serve.
func (c *Cluster) Falters(ctx context.Context) bool {
	for wait.For(ctx, time.Second/2) == nil {
		if roles := c.Roles(ctx); ctx.Err() == nil && !allServe(roles) {
			return true
		}
	}
	return false
}

// Led waits until there is a leader, and returns each server's role.
func (c *Cluster) Led(ctx context.Context) ([]Role, error) { return c.Has(ctx, Leader) }

// Has waits until there is a leader and a server of the role, and returns each server's role.
func (c *Cluster) Has(ctx context.Context, role Role) ([]Role, error) {
	return c.await(ctx, "take their roles", func(roles []Role) bool { return slices.Contains(roles, Leader) && slices.Contains(roles, role) })
}

func (c *Cluster) await(ctx context.Context, goal string, reached func([]Role) bool) (roles []Role, err error) {
	late := fmt.Errorf("the servers did not %s within %s", goal, patience)
	ctx, cancel := context.WithTimeoutCause(ctx, patience, late)
	defer cancel()
	err = wait.Until(ctx, rolesPoll, func() (bool, error) {
		roles = c.Roles(ctx)
		return reached(roles), context.Cause(c.Host.Life())
	})
	if errors.Is(err, late) {
		err = fmt.Errorf("%w. The log of %s ends:\n%s", err, c.Processes[0].Name, host.Tail(c.Processes[0].Log))
	}
	return roles, err
}

// Resource returns a resource that no one has used.
func (c *Cluster) Resource() string { return fmt.Sprintf("/t%d", c.resources.Add(1)) }

var anyResource = regexp.MustCompile(`/t[0-9]+`)

// OfAnother reports whether a key or node is named for another resource than the given one.
func (c *Cluster) OfAnother(entry, resource string) bool {
	return !strings.Contains(entry, resource) && anyResource.MatchString(entry)
}

// Line is one client's own way to the servers.
type Line struct {
	*network.Link
	Session
	Addrs []string
}

// Line returns a new line, for a client of the resource. Close it after the client.
func (c *Cluster) Line(resource string) (*Line, error) { return c.LineFor(resource, false) }

// LineFor is Line, for a client that may be plain.
func (c *Cluster) LineFor(resource string, plain bool) (*Line, error) {
	link := c.Network.Link()
	addrs, session, err := c.Connect(link, resource, plain)
	if err != nil {
		link.Close()
		return nil, err
	}
	return &Line{link, session, addrs}, nil
}
