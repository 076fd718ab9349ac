package redis

import (
	"context"
	"slices"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/internal/store"
)

// Roles takes the first of independent servers for their leader. With Sentinel, a server has a
// role only once it and every Sentinel agree on that, and a failover could follow.
func (c *cluster) Roles(ctx context.Context) []store.Role {
	roles := make([]store.Role, len(c.servers))
	views := make([]view, len(c.sentinels))
	for i, n := range c.sentinels {
		views[i] = n.view(ctx)
	}
	for i, n := range c.servers {
		_, port := n.announced()
		switch info := n.replication(ctx); {
		case info == nil:
		case len(views) == 0 && slices.Contains(roles, store.Leader):
			roles[i] = store.Follower
		case info["role"] == "master" && !slices.ContainsFunc(views, func(v view) bool { return v.primary != port }):
			roles[i] = store.Leader
		case info["master_link_status"] == "up" && !slices.ContainsFunc(views, func(v view) bool {
			return v.primary != info["master_port"] || !slices.Contains(v.replicas, port)
		}):
			roles[i] = store.Follower
		}
	}
	return roles
}

// replication is that part of a server's INFO, or nil if it does not serve.
func (n *node) replication(ctx context.Context) map[string]string {
	if !n.process.Awake() {
		return nil
	}
	info := n.admin.InfoMap(ctx, "replication", "persistence").Val()
	if info["Persistence"]["loading"] != "0" {
		return nil
	}
	return info["Replication"]
}

// linked reports whether a new server serves, and has its primary's data if it is a replica.
func (c *cluster) linked(ctx context.Context, n *node) bool {
	info := n.replication(ctx)
	return info["role"] == "master" || info["master_link_status"] == "up"
}

// view is the ports of the servers that a Sentinel finds healthy.
type view struct {
	primary  string
	replicas []string
}

func (n *node) view(ctx context.Context) (v view) {
	ask := func(args ...any) *goredis.MapStringStringSliceCmd {
		cmd := goredis.NewMapStringStringSliceCmd(ctx, args...)
		_ = n.admin.Process(ctx, cmd) // With no answer, it has no view.
		return cmd
	}
	for _, primary := range ask("SENTINEL", "MASTERS").Val() {
		if primary["flags"] == "master" && primary["num-other-sentinels"] == "2" {
			v.primary = primary["port"]
		}
	}
	for _, replica := range ask("SENTINEL", "REPLICAS", primaryName).Val() {
		if replica["flags"] == "slave" && strings.EqualFold(replica["master-link-status"], "ok") {
			v.replicas = append(v.replicas, replica["port"])
		}
	}
	return v
}
