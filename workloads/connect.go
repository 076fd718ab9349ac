package workloads

import (
	"context"
	"slices"
	"time"

	"github.com/lockpick/lockpick/internal/store"
)

const (
	connectPatience = 20 * time.Second
	connectTries    = 3
)

// connect opens the recipe's client, on a server of the given role if there is one. On a starved
// machine the servers can lose their leader meanwhile, and a failure is then not the recipe's.
func (c *Client) connect(ctx context.Context, on string) error {
	cluster := c.group.Cluster
	for tries := 1; ; tries++ {
		watching, stop := context.WithCancel(ctx)
		disturbed := make(chan bool, 1)
		go func() { disturbed <- cluster.Falters(watching) }()
		err := c.open(ctx, on)
		if stop(); err == nil || tries == connectTries || !<-disturbed {
			return err
		}
		if err := cluster.Ready(ctx); err != nil {
			return err
		}
	}
}

func (c *Client) open(ctx context.Context, on string) (err error) {
	g := c.group
	ctx, cancel := context.WithTimeout(ctx, connectPatience)
	defer cancel()
	if on != "" && g.Cluster.Layout.Sessions {
		roles, err := g.Cluster.Has(ctx, store.Roles[on])
		if err != nil {
			return err
		}
		server := slices.Index(roles, store.Roles[on])
		defer c.Line.Refuse(func(other int) bool { return other != server })()
	}
	config := ConfigFor(g.Scenario, g.Recipe, g.Cluster, c.Line, c.resource.path, c.Name, int(c.Process)/len(g.resources))
	if c.handle, err = g.Recipe.Connect(ctx, config); err != nil {
		return err
	}
	c.opened.Store(true)
	return nil
}
