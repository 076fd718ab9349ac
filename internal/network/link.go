package network

import (
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Link is the connections of one client, or those between servers, and the rules that apply to all of them.
type Link struct {
	network  *Network
	ip, name string                  // where its proxies listen, and what that is called by those who dial them
	rules    atomic.Pointer[[]*rule] // replaced, never changed, so that pipes read it without a lock
	server   atomic.Int32

	mu      sync.Mutex
	proxies []*proxy
	conns   map[*Conn]struct{}
	closed  bool
}

// rule has one of its fields set.
type rule struct {
	holds     func(*Message) bool
	intercept func(*Message) bool
	observe   func(*Message)
	refuses   func(server int) bool
	latency   func(*Conn) time.Duration
}

// Link returns a link with no proxies yet.
func (n *Network) Link() *Link { return n.LinkAt("127.0.0.1", "127.0.0.1") }

// LinkAt is Link for diallers on another network. Its proxies listen at ip, and their addresses
// have name for a host.
func (n *Network) LinkAt(ip, name string) *Link {
	l := &Link{network: n, ip: ip, name: name, conns: map[*Conn]struct{}{}}
	l.rules.Store(new([]*rule))
	return l
}

// Listen returns an address at which the link leads to upstream. Server is the caller's number for
// the server there, or -1 for one that holds no data, and codec makes the Codec of each connection; nil means Raw.
func (l *Link) Listen(upstream string, server int, codec func(*Conn) Codec) (string, error) {
	p, err := l.network.borrow(route{l.ip, upstream})
	if err != nil {
		return "", err
	}
	p.loan.Store(&loan{link: l, server: server, codec: codec})
	l.mu.Lock()
	defer l.mu.Unlock()
	l.proxies = append(l.proxies, p)
	return net.JoinHostPort(l.name, p.port), nil
}

// Hold keeps back each message that holds is true of, with all behind it. Nothing is lost.
func (l *Link) Hold(holds func(*Message) bool) (undo func()) { return l.add(&rule{holds: holds}) }

// Stall keeps back everything.
func (l *Link) Stall() (undo func()) { return l.Hold(func(*Message) bool { return true }) }

// Slow delays every message of the connections that slows is true of; nil means all.
func (l *Link) Slow(by time.Duration, slows func(*Conn) bool) (undo func()) {
	return l.add(&rule{latency: func(c *Conn) time.Duration {
		if slows != nil && !slows(c) {
			return 0
		}
		return by
	}})
}

// Refuse closes new connections to the servers that refuses is true of.
func (l *Link) Refuse(refuses func(server int) bool) (undo func()) {
	return l.add(&rule{refuses: refuses})
}

// Intercept calls f once for each message that is about to be delivered, and keeps it waiting
// meanwhile. The rules and cuts that f makes apply to that message too, unless f returns true.
func (l *Link) Intercept(f func(*Message) (through bool)) (undo func()) {
	return l.add(&rule{intercept: f})
}

// Observe calls f for each message that is delivered, before its receiver can act on it.
func (l *Link) Observe(f func(*Message)) (undo func()) { return l.add(&rule{observe: f}) }

// Server is the number of the server that last answered.
func (l *Link) Server() int { return int(l.server.Load()) }

// Conns returns the open connections.
func (l *Link) Conns() []*Conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.conns))
}

// Cut closes the open connections, and says how many there were.
func (l *Link) Cut() int {
	conns := l.Conns()
	for _, c := range conns {
		c.Cut()
	}
	return len(conns)
}

// Close cuts the link for good and returns its proxies to the pool.
func (l *Link) Close() {
	l.mu.Lock()
	proxies := l.proxies
	l.proxies, l.closed = nil, true
	l.mu.Unlock()
	l.Cut()
	for _, p := range proxies {
		l.network.giveBack(p)
	}
}

func (l *Link) add(r *rule) (undo func()) {
	l.edit(func(rules []*rule) []*rule { return append(rules, r) })
	return func() {
		l.edit(func(rules []*rule) []*rule {
			return slices.DeleteFunc(rules, func(other *rule) bool { return other == r })
		})
	}
}

func (l *Link) edit(change func([]*rule) []*rule) {
	l.mu.Lock()
	defer l.mu.Unlock()
	rules := change(slices.Clone(*l.rules.Load()))
	l.rules.Store(&rules)
	for c := range l.conns {
		c.wake()
	}
}

// admit adds a connection, unless the link is closed or refuses it.
func (l *Link) admit(c *Conn) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || slices.ContainsFunc(*l.rules.Load(), func(r *rule) bool { return r.refuses != nil && r.refuses(c.Server) }) {
		return false
	}
	l.conns[c] = struct{}{}
	return true
}

func (l *Link) forget(c *Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.conns, c)
}

// gate says whether a rule holds the message, and if none does, how long it must still wait.
func (l *Link) gate(m *Message) (held bool, wait time.Duration) {
	for _, r := range *l.rules.Load() {
		if r.holds != nil && r.holds(m) {
			return true, 0
		}
		if r.latency != nil {
			wait += r.latency(m.Conn)
		}
	}
	if wait > 0 {
		wait -= time.Since(m.arrived)
	}
	return false, wait
}

func (l *Link) intercept(m *Message) (through bool) {
	for _, r := range *l.rules.Load() {
		if r.intercept != nil && r.intercept(m) {
			through = true
		}
	}
	return through
}

func (l *Link) observe(m *Message) {
	if m.Dir == Down && m.Conn.Server >= 0 {
		l.server.Store(int32(m.Conn.Server))
	}
	for _, r := range *l.rules.Load() {
		if r.observe != nil {
			r.observe(m)
		}
	}
}
