package network

import (
	"sync"
	"sync/atomic"
	"time"
)

// Conn is one connection through a proxy.
type Conn struct {
	Server int // the number that Listen was given

	link     *Link
	pipes    [2]pipe
	cut      atomic.Bool
	used     atomic.Bool // a message has reached the interceptors
	finished atomic.Int32
	dialer   atomic.Int32 // one more than its number

	mu       sync.Mutex
	codec    Codec
	injected []byte
}

// accept starts a connection on a proxy. One that no link wants is born cut.
func accept(p *proxy) *Conn {
	c := &Conn{codec: Raw{}}
	for dir := range c.pipes {
		c.pipes[dir] = pipe{conn: c, dir: Direction(dir), woken: make(chan struct{}, 1)}
	}
	if loan := p.loan.Load(); loan != nil {
		c.link, c.Server = loan.link, loan.server
		if loan.codec != nil {
			c.codec = loan.codec(c)
		}
	}
	if c.link == nil || !c.link.admit(c) {
		c.Cut()
	}
	return c
}

// Cut closes both ends. Messages that were waiting are lost.
func (c *Conn) Cut() {
	c.cut.Store(true)
	c.wake()
}

// SetDialer says which server dialled, on a link between servers.
func (c *Conn) SetDialer(server int) { c.dialer.Store(int32(server) + 1) }

// Dialer is the number of the server that dialled, or -1.
func (c *Conn) Dialer() int { return int(c.dialer.Load()) - 1 }

// HungUp reports whether the side that dialled has closed its end, even if that news is held.
func (c *Conn) HungUp() bool { return c.pipes[Up].ended.Load() }

// Closed reports whether the server has been told that the connection is over, or soon will be.
func (c *Conn) Closed() bool { return c.cut.Load() || c.finished.Load() > 0 }

// Inject sends a whole message to the server ahead of those that are waiting, past every rule.
func (c *Conn) Inject(data []byte) {
	c.mu.Lock()
	c.injected = append(c.injected, data...)
	c.mu.Unlock()
	c.wake()
}

func (c *Conn) takeInjected() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	data := c.injected
	c.injected = nil
	return data
}

func (c *Conn) wake() {
	for dir := range c.pipes {
		select {
		case c.pipes[dir].woken <- struct{}{}:
		default:
		}
	}
}

// decode appends the whole messages in data to queue, and returns what is left of data.
func (c *Conn) decode(dir Direction, data []byte, at time.Time, queue []*Message) ([]*Message, []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(data) > 0 {
		m, n := c.codec.Next(dir, data)
		if n == 0 {
			break
		}
		if data = data[n:]; m != nil {
			m.Dir, m.Conn, m.arrived = dir, c, at
			queue = append(queue, m)
		}
	}
	return queue, data
}

func (c *Conn) pipeFinished() {
	if int(c.finished.Add(1)) == len(c.pipes) && c.link != nil {
		c.link.forget(c)
	}
}
