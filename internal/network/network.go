// Package network carries every link of a run through an embedded Toxiproxy, whose toxics can
// hold, slow, cut and watch single messages. It knows no store: a Codec tells it where messages end.
package network

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	api "github.com/Shopify/toxiproxy/v2/client"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"
)

// quarantine is how long a proxy rests between links, so that a last dial by a closed client is
// refused and does not reach the next one's link.
const quarantine = 500 * time.Millisecond

// Network is one embedded Toxiproxy. Its proxies are pooled and keep their toxics for life:
// making them anew for each client is slow, and removing a toxic can hang.
type Network struct {
	server  *toxiproxy.ApiServer
	control *http.Server
	client  *api.Client
	broken  func(error)

	mu     sync.Mutex
	all    []*proxy
	relays []net.Listener
	idle   map[route][]*proxy // longest idle first
}

// route is where a proxy listens, and where it leads.
type route struct{ ip, upstream string }

// proxy is one listener, lent to a link at a time.
type proxy struct {
	id, port  string
	route     route
	idleSince time.Time
	loan      atomic.Pointer[loan]
	// pairing is the connection whose first direction has started. Toxiproxy starts a connection's
	// upstream, then its downstream, before it accepts another.
	pairing *Conn
}

type loan struct {
	link   *Link
	server int
	codec  func(*Conn) Codec
}

// Toxiproxy builds toxics from JSON, so they find their proxy by id.
var (
	proxies      sync.Map
	lastProxy    atomic.Int64
	registerOnce sync.Once
)

// Start embeds a Toxiproxy. It calls broken if a link fails for a reason that is no fault's.
func Start(broken func(error)) (*Network, error) {
	registerOnce.Do(func() { toxics.Register(toxicType, new(toxic)) })
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start Toxiproxy: %w", err)
	}
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.New(alarm(broken)).Level(zerolog.WarnLevel))
	// Any local user or web page can reach a loopback port, but cannot guess this path.
	secret := "/" + rand.Text()
	n := &Network{
		broken:  broken,
		server:  server,
		control: &http.Server{Addr: listener.Addr().String(), Handler: http.StripPrefix(secret, server.Routes()), ReadHeaderTimeout: time.Minute},
		client:  api.NewClient(listener.Addr().String() + secret),
		idle:    map[route][]*proxy{},
	}
	go n.control.Serve(listener) //nolint:errcheck // It ends with Close; a failure shows in the client's calls.
	return n, nil
}

// Close ends every connection and listener.
func (n *Network) Close() error {
	n.mu.Lock()
	all := n.all
	for _, relay := range n.relays {
		_ = relay.Close()
	}
	n.mu.Unlock()
	err := errors.Join(n.control.Close(), n.server.Collection.Clear())
	for _, p := range all {
		if loan := p.loan.Load(); loan != nil {
			loan.link.Close()
		}
		proxies.Delete(p.id)
	}
	return err
}

func (n *Network) borrow(r route) (*proxy, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if idle := n.idle[r]; len(idle) > 0 && time.Since(idle[0].idleSince) > quarantine {
		n.idle[r] = idle[1:]
		return idle[0], nil
	}
	p := &proxy{id: strconv.FormatInt(lastProxy.Add(1), 10), route: r}
	proxies.Store(p.id, p)
	n.all = append(n.all, p)
	created, err := n.client.CreateProxy(p.id, r.ip+":0", r.upstream)
	if err != nil {
		return nil, fmt.Errorf("open a proxy: %w", err)
	}
	if _, p.port, err = net.SplitHostPort(created.Listen); err != nil {
		return nil, err
	}
	for dir, stream := range [...]string{Up: "upstream", Down: "downstream"} {
		if _, err := created.AddToxic(stream, toxicType, stream, 1, api.Attributes{"proxy": p.id, "direction": dir}); err != nil {
			return nil, fmt.Errorf("add a toxic: %w", err)
		}
	}
	return p, nil
}

func (n *Network) giveBack(p *proxy) {
	p.loan.Store(nil)
	n.mu.Lock()
	defer n.mu.Unlock()
	p.idleSince = time.Now()
	n.idle[p.route] = append(n.idle[p.route], p)
}
