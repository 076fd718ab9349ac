package redis

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/lockpick/lockpick/internal/host"
	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/wait"
)

// cluster is the running servers and Sentinels.
type cluster struct {
	site               *store.Site
	program            string
	servers, sentinels []*node
	endpoint           *endpoint
	fronts             sync.Map // the number of each node, by the port of its front

	witness *witness
}

// node is a server or a Sentinel. It announces its front as its address, so its peers dial that.
type node struct {
	number      int // -1 for a Sentinel
	addr, front string
	process     *host.Process
	admin       *goredis.Client
	databases   sync.Map // a client like admin for each other database, by number
	feed        *feed
}

// database returns the harness's own client for one of the server's databases.
func (n *node) database(number int) *goredis.Client {
	if number == 0 {
		return n.admin
	}
	client, found := n.databases.Load(number)
	if !found {
		client, _ = n.databases.LoadOrStore(number, newAdmin(n.admin.Options().Addr, number))
	}
	return client.(*goredis.Client)
}

func newAdmin(addr string, database int) *goredis.Client {
	return goredis.NewClient(&goredis.Options{
		Addr: addr, DB: database, Protocol: 2, DisableIdentity: true, MaxRetries: -1, ReadTimeout: time.Second, PoolSize: 16,
	})
}

func start(site *store.Site) (store.Servers, error) {
	c := &cluster{site: site, witness: newWitness(site.Layout)}
	if err := c.start(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *cluster) start() (err error) {
	if c.program = program; !c.site.Contained {
		if c.program, err = find(); err != nil {
			return err
		}
	}
	link := c.site.Network.Link()
	for i := range c.site.Layout.Voters {
		n, err := c.add(fmt.Sprint("server-", i+1), i, link)
		if err != nil {
			return err
		}
		c.servers, c.site.Processes = append(c.servers, n), append(c.site.Processes, n.process)
	}
	for i := 0; c.site.Layout.Peers && i < sentinels; i++ {
		n, err := c.add(fmt.Sprint("sentinel-", i+1), -1, link)
		if err != nil {
			return err
		}
		c.sentinels = append(c.sentinels, n)
	}
	for _, n := range c.servers {
		if err := c.launch(n, c.serverConfig(n)); err != nil {
			return err
		}
		if c.site.Layout.Peers {
			// A replica that finds its primary down waits a second before it tries again.
			if err := c.await(func(ctx context.Context) bool { return c.linked(ctx, n) }); err != nil {
				return err
			}
		}
	}
	if !c.site.Layout.Peers {
		return nil
	}
	// Sentinels start last, since they ask for the replicas at once and then only every ten seconds.
	for _, n := range c.sentinels {
		if err := c.launch(n, c.sentinelConfig(n), "--sentinel"); err != nil {
			return err
		}
		if err := c.await(func(ctx context.Context) bool { return answered(n.admin.Do(ctx, sentinelTimers...).Err()) }); err != nil {
			return err
		}
	}
	c.endpoint, err = c.openEndpoint()
	return err
}

// answered takes a refusal for an answer: before Redis 7, Sentinel's timers cannot be changed.
func answered(err error) bool {
	_, refusal := errors.AsType[goredis.Error](err)
	return err == nil || refusal
}

func (c *cluster) await(reached func(context.Context) bool) error {
	ctx, cancel := context.WithTimeoutCause(context.Background(), time.Minute, errors.New("the Redis servers did not start within a minute"))
	defer cancel()
	return wait.Until(ctx, 5*time.Millisecond, func() (bool, error) { return reached(ctx), context.Cause(c.site.Host.Life()) })
}

func (c *cluster) add(name string, number int, adminLink *network.Link) (_ *node, err error) {
	n := &node{number: number}
	if n.addr, err = c.site.Host.Addr(); err != nil {
		return nil, err
	}
	if n.process, err = c.site.Host.Process(name, n.addr); err != nil {
		return nil, err
	}
	if n.front, err = c.site.Backbone.Listen(n.addr, number, func(conn *network.Conn) network.Codec {
		return &peerCodec{conn: conn, cluster: c}
	}); err != nil {
		return nil, err
	}
	c.announce(n)
	adminAddr, err := adminLink.Listen(n.addr, number, nil)
	n.admin, n.feed = newAdmin(adminAddr, 0), c.witness.feedOf(n)
	return n, err
}

func (c *cluster) launch(n *node, config string, flags ...string) error {
	bind := "bind 127.0.0.1"
	if c.site.Contained {
		bind = "bind 0.0.0.0\nprotected-mode no" // Even the harness comes from beyond the container's loopback.
	}
	config = bind + "\nport " + store.Port(n.addr) + "\n" + config
	if err := errors.Join(
		os.WriteFile(filepath.Join(n.process.Dir, "redis.conf"), []byte(config), 0o600),
		os.Mkdir(filepath.Join(n.process.Dir, "data"), 0o700)); err != nil {
		return err
	}
	return n.process.Start(append([]string{c.program, "redis.conf"}, flags...)...)
}

// announced is the front, as a host and a port.
func (n *node) announced() (host, port string) {
	host, port, _ = net.SplitHostPort(n.front)
	return host, port
}

// settings are the scenario's, either Sentinel's or the others.
func (c *cluster) settings(sentinels bool) map[string]string {
	set := maps.Clone(c.site.Spec.Set)
	maps.DeleteFunc(set, func(key, _ string) bool { _, theirs := sentinelDefaults[key]; return theirs != sentinels })
	return set
}

func (c *cluster) serverConfig(n *node) string {
	host, port := n.announced()
	config := store.Configuration(serverDefaults, c.settings(false), " ") +
		fmt.Sprintf("dir data\nreplica-announce-ip %s\nreplica-announce-port %s\n", host, port)
	if c.site.Layout.Peers && n.number > 0 {
		host, port := c.servers[0].announced()
		config += fmt.Sprintf("replicaof %s %s\n", host, port)
	}
	return config
}

func (c *cluster) sentinelConfig(n *node) string {
	host, port := n.announced()
	primaryHost, primaryPort := c.servers[0].announced()
	lines := fmt.Sprintf("announce-ip %s\nannounce-port %s\nmonitor %s %s %s %d\nparallel-syncs %[3]s %[7]d\n",
		host, port, primaryName, primaryHost, primaryPort, sentinels/2+1, len(c.servers)) +
		store.Configuration(sentinelDefaults, c.settings(true), " "+primaryName+" ")
	if net.ParseIP(host) == nil {
		lines = "resolve-hostnames yes\nannounce-hostnames yes\n" + lines
	}
	var config strings.Builder
	for line := range strings.Lines(lines) {
		config.WriteString("sentinel " + line)
	}
	return config.String()
}

// Connect gives a client of Sentinel the Sentinels alone. It learns the servers from them, and is
// told its own proxies in place of their fronts.
func (c *cluster) Connect(link *network.Link, resource string, plain bool) ([]string, store.Session, error) {
	s := c.newSession(link, resource)
	if plain && c.endpoint != nil {
		addr, err := link.Listen(c.endpoint.addr, 0, func(conn *network.Conn) network.Codec {
			primary := c.endpoint.current()
			conn.Server = primary.number
			return c.decoder(s, primary, conn)
		})
		return []string{addr}, s, err
	}
	var addrs, ports []string
	for _, n := range c.servers {
		addr, err := link.Listen(n.addr, n.number, func(conn *network.Conn) network.Codec { return c.decoder(s, n, conn) })
		if err != nil {
			return nil, nil, err
		}
		addrs, ports = append(addrs, addr), append(ports, store.Port(n.front), store.Port(addr))
	}
	if len(c.sentinels) == 0 {
		return addrs, s, nil
	}
	book := &addressBook{host: c.site.Host.Runtime.Route().Dial}
	addrs = nil
	for _, n := range c.sentinels {
		addr, err := link.Listen(n.addr, n.number, func(*network.Conn) network.Codec { return book })
		if err != nil {
			return nil, nil, err
		}
		addrs, ports = append(addrs, addr), append(ports, store.Port(n.front), store.Port(addr))
	}
	book.ports.Store(&ports)
	return addrs, s, nil
}

// decoder returns the codec of a client's new connection, once the witness watches its server.
func (c *cluster) decoder(s *session, server *node, conn *network.Conn) network.Codec {
	server.feed.attach()
	return &decoder{connection: c.witness.connect(s, conn)}
}

func (c *cluster) Wipe(server int) error {
	return c.servers[server].process.Empty("data")
}

func (c *cluster) Close() {
	if c.endpoint != nil {
		c.endpoint.stop()
	}
	for _, n := range slices.Concat(c.servers, c.sentinels) {
		_ = n.admin.Close() // The servers are about to go.
		for _, client := range n.databases.Range {
			_ = client.(*goredis.Client).Close()
		}
	}
}
