package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
)

// ensemble is the running servers.
type ensemble struct {
	site    *store.Site
	members []member
	ledger  *ledger
	*admin
	witness
}

// member is where one server really listens, and how it reaches each other one.
type member struct {
	client, quorum, election string
	quorumVia, electionVia   []string
}

func start(site *store.Site) (store.Servers, error) {
	e, err := startWired(site, (*ensemble).wirePeers)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// startWired lets wire decide how the servers reach each other.
func startWired(site *store.Site, wire func(*ensemble) error) (*ensemble, error) {
	java, err := launcher(site)
	if err != nil {
		return nil, err
	}
	e := &ensemble{site: site, members: make([]member, site.Layout.Voters+site.Layout.Observers)}
	e.ledger = newLedger(func() { site.Losses.Add(1) })
	for i := range e.members {
		m := &e.members[i]
		m.quorumVia, m.electionVia = make([]string, len(e.members)), make([]string, len(e.members))
		for _, addr := range []*string{&m.client, &m.quorum, &m.election} {
			if *addr, err = site.Host.Addr(); err != nil {
				return nil, err
			}
		}
		p, err := site.Host.Process(fmt.Sprintf("server-%d", i+1), m.client, m.quorum, m.election)
		if err != nil {
			return nil, err
		}
		site.Processes = append(site.Processes, p)
	}
	if err := wire(e); err != nil {
		return nil, err
	}
	for i := range e.members {
		if err := e.launch(i, java); err != nil {
			return nil, err
		}
	}
	addrs, err := e.listen(site.Network.Link(), nil)
	if err != nil {
		return nil, err
	}
	e.admin = newAdmin(addrs)
	return e, nil
}

// followerPatience is how long a follower goes on dialling a new leader, which always learns last
// that it has won, and only then listens.
const followerPatience = 400 * time.Millisecond

// wirePeers gives each server its own proxies to each other one.
func (e *ensemble) wirePeers() error {
	wired := make(chan struct{})
	defer close(wired)
	for i := range e.members {
		from := &e.members[i]
		for j := range e.members {
			if i == j {
				from.quorumVia[j], from.electionVia[j] = from.quorum, from.election
				continue
			}
			to, link := &e.members[j], e.site.Backbone
			quorum := func(c *network.Conn) network.Codec {
				c.SetDialer(i)
				return &syncing{ledger: e.ledger, began: func() { e.site.Upheavals.Add(1) }}
			}
			porch, err := e.site.Network.Porch(to.quorum, followerPatience, e.site.Contained)
			if err != nil {
				return err
			}
			if from.quorumVia[j], err = link.Listen(porch, j, quorum); err != nil {
				return err
			}
			wayBack := func(c *network.Conn) network.Codec {
				c.SetDialer(i)
				<-wired
				return &hello{addr: to.electionVia[i]}
			}
			if from.electionVia[j], err = link.Listen(to.election, j, wayBack); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *ensemble) launch(i int, java []string) error {
	p := e.site.Processes[i]
	if err := e.configure(p.Dir, i); err != nil {
		return err
	}
	return p.Start(slices.Concat(java, jvmFlags, []string{"org.apache.zookeeper.server.quorum.QuorumPeerMain", "zoo.cfg"})...)
}

// configure writes the files of server i into the folder that it runs in.
func (e *ensemble) configure(dir string, i int) error {
	m := e.members[i]
	config := store.Configuration(defaults, e.site.Spec.Set, "=") + "dataDir=./data\nclientPort=" + store.Port(m.client) + "\n"
	if e.site.Contained {
		config += "clientPortAddress=0.0.0.0\nquorumListenOnAllIPs=true\n"
	} else {
		config += "clientPortAddress=127.0.0.1\n"
	}
	for j := range m.quorumVia {
		part := "participant"
		if j >= e.site.Layout.Voters {
			part = "observer"
		}
		config += fmt.Sprintf("server.%d=%s:%s:%s\n", j+1, m.quorumVia[j], store.Port(m.electionVia[j]), part)
		if j == i {
			config += "peerType=" + part + "\n"
		}
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "zoo.cfg"), []byte(config), 0o600),
		os.Mkdir(filepath.Join(dir, "data"), 0o700),
		os.WriteFile(filepath.Join(dir, "data", "myid"), []byte(strconv.Itoa(i+1)), 0o600))
}

func (e *ensemble) Wipe(server int) error {
	e.ledger.void()
	e.wiped()
	return e.site.Processes[server].Empty("data/version-2")
}

func (e *ensemble) Remove(ctx context.Context, resource string) error {
	e.forget(resource)
	return e.removeAll(ctx, resource)
}

// listen opens a way to each server's client port on link.
func (e *ensemble) listen(link *network.Link, codec func(*network.Conn) network.Codec) (addrs []string, err error) {
	addrs = make([]string, len(e.members))
	for i, m := range e.members {
		if addrs[i], err = link.Listen(m.client, i, codec); err != nil {
			return nil, err
		}
	}
	return addrs, nil
}

func (e *ensemble) Connect(link *network.Link, resource string, _ bool) ([]string, store.Session, error) {
	s := &session{admin: e.admin, witness: &e.witness, link: link, resource: resource}
	link.Observe(s.observe)
	addrs, err := e.listen(link, func(c *network.Conn) network.Codec { return &decoder{session: s, ledger: e.ledger, conn: c} })
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addrs = addrs
	return addrs, s, err
}

func (e *ensemble) Roles(ctx context.Context) []store.Role {
	roles, epochs := make([]store.Role, len(e.members)), make([]uint64, len(e.members))
	var asking sync.WaitGroup
	for i, p := range e.site.Processes {
		if p.Awake() {
			asking.Go(func() { roles[i], epochs[i] = askRole(ctx, e.addrs[i]) })
		}
	}
	asking.Wait()
	// A deposed leader goes on calling itself one for a while.
	for i := range roles {
		for j := range roles {
			if roles[i] == store.Leader && roles[j] == store.Leader && epochs[i] < epochs[j] {
				roles[i] = store.Absent
			}
		}
	}
	return roles
}

var (
	status = regexp.MustCompile(`Zxid: 0x([0-9a-f]+)\nMode: (\w+)`)
	modes  = map[string]store.Role{"leader": store.Leader, "follower": store.Follower, "observer": store.Observer}
)

// askRole sends "srvr", which every server answers whatever its whitelist.
func askRole(ctx context.Context, addr string) (role store.Role, epoch uint64) {
	conn, err := dial(ctx, addr)
	if err != nil {
		return store.Absent, 0
	}
	defer conn.Close() //nolint:errcheck // The answer has been read.
	_, _ = conn.Write([]byte("srvr"))
	answer, _ := io.ReadAll(conn) // A failure leaves no status to match.
	match := status.FindSubmatch(answer)
	if match == nil {
		return store.Absent, 0
	}
	zxid, _ := strconv.ParseUint(string(match[1]), 16, 64)
	return modes[string(match[2])], zxid >> 32
}

// dial opens a connection for one short exchange.
func dial(ctx context.Context, addr string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	return conn, conn.SetDeadline(time.Now().Add(time.Second))
}
