package nemesis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/scenarios"
	"github.com/lockpick/lockpick/workloads"
)

// electionPatience is how long a fault aimed by role waits for a server to have it.
const electionPatience = 15 * time.Second

// findClient resolves a name or a role, or returns nil.
func (n *Nemesis) findClient(ctx context.Context, name string, pick int) *workloads.Client {
	switch name {
	case scenarios.Holder:
		return n.group.Holder(ctx, pick)
	case scenarios.Anyone:
		if clients := n.group.Clients(); len(clients) > 0 {
			return clients[pick%len(clients)]
		}
	}
	return n.group.Client(name)
}

// findServers resolves a role, or the name of a client that is on the server.
func (n *Nemesis) findServers(ctx context.Context, role string, pick int) ([]int, error) {
	cluster := n.group.Cluster
	switch role {
	case scenarios.Same:
		n.mu.Lock()
		defer n.mu.Unlock()
		return n.lastServers, nil
	case scenarios.All:
		all := make([]int, len(cluster.Processes))
		for i := range all {
			all[i] = i
		}
		return all, nil
	case scenarios.Leader, scenarios.Follower, scenarios.Observer, scenarios.Majority:
		ctx, cancel := context.WithTimeout(ctx, electionPatience)
		defer cancel()
		roles, err := cluster.Has(ctx, cmp.Or(store.Roles[role], store.Leader))
		if err != nil {
			return nil, cluster.Host.Err()
		}
		return n.byRole(role, roles, pick), nil
	}
	if c := n.findClient(ctx, role, pick); c != nil {
		return []int{c.Line.Server()}, nil
	}
	return nil, nil
}

// byRole takes, of the followers, the one that has been spared longest, so that repeated faults go round.
func (n *Nemesis) byRole(role string, roles []store.Role, pick int) []int {
	var followers []int
	sought := cmp.Or(store.Roles[role], store.Follower)
	if sought == store.Leader {
		return []int{slices.Index(roles, store.Leader)}
	}
	for i := range roles {
		if server := (i + pick) % len(roles); roles[server] == sought {
			followers = append(followers, server)
		}
	}
	n.mu.Lock()
	slices.SortStableFunc(followers, func(a, b int) int { return n.lastHit[a] - n.lastHit[b] })
	n.mu.Unlock()
	if role != scenarios.Majority {
		return followers[:1]
	}
	return append([]int{slices.Index(roles, store.Leader)}, followers[:min(n.group.Cluster.Layout.Voters/2, len(followers))]...)
}

// who names the target for a story.
func (t *target) who() string {
	if t.Server == "" {
		return t.client.Name
	}
	switch who := t.serverNames(); t.Server {
	case scenarios.Same:
		return who
	case scenarios.All:
		return "every server"
	case scenarios.Leader, scenarios.Follower, scenarios.Observer, scenarios.Majority:
		return fmt.Sprintf("the %s (%s)", t.Server, who)
	default:
		return fmt.Sprintf("the server of %s (%s)", t.Server, who)
	}
}

func (t *target) serverNames() string {
	var names []string
	for _, server := range t.servers {
		names = append(names, t.cluster.Processes[server].Name)
	}
	return strings.Join(names, ", ")
}

// what names the message for a story.
func (t *target) what() string {
	m := t.message.Meaning
	m.Kind = strings.Replace(m.Kind, network.Event, network.Request, 1) // Told bare, without "is told".
	return fmt.Sprintf("the %s %q", t.message.Kind, workloads.Tell(m))
}

// hits reports whether a connection is the client's, or between the servers that are hit and a peer.
func (t *target) hits(c *network.Conn) bool {
	return t.Server == "" || slices.Contains(t.servers, c.Dialer()) || slices.Contains(t.servers, c.Server)
}

// link is the one that carries those connections.
func (t *target) link() *network.Link {
	if t.Server == "" {
		return t.client.Line.Link
	}
	return t.cluster.Backbone
}

func (t *target) conns() []*network.Conn {
	return slices.DeleteFunc(t.link().Conns(), func(c *network.Conn) bool { return !t.hits(c) })
}

// awake are the servers that are hit, less those already killed or frozen.
func (t *target) awake() []int {
	return slices.DeleteFunc(slices.Clone(t.servers), func(server int) bool { return !t.cluster.Processes[server].Awake() })
}
