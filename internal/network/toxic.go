package network

import (
	"sync/atomic"
	"time"

	"github.com/Shopify/toxiproxy/v2/stream"
	"github.com/Shopify/toxiproxy/v2/toxics"
)

const toxicType = "lockpick"

// maxWaiting is how many messages a pipe keeps before it stops reading, as a full socket would.
const maxWaiting = 1 << 16

// toxic is our one Toxiproxy toxic: it applies a link's rules to one direction of a proxy.
type toxic struct {
	Proxy     string    `json:"proxy"`
	Direction Direction `json:"direction"`
}

// NewState gives each connection's two toxics the two pipes of one Conn.
func (t *toxic) NewState() any {
	value, _ := proxies.Load(t.Proxy)
	p := value.(*proxy)
	if t.Direction == Up || p.pairing == nil {
		p.pairing = accept(p)
	}
	return &p.pairing.pipes[t.Direction]
}

// Pipe carries one direction of a connection. Toxics are never changed, so it is never interrupted.
func (*toxic) Pipe(stub *toxics.ToxicStub) {
	p := stub.State.(*pipe)
	p.run(stub)
	stub.Close()
	p.conn.pipeFinished()
	for range stub.Input {
		// Toxiproxy's reader would block for ever if no one took its bytes.
	}
}

// pipe is one direction of a connection.
type pipe struct {
	conn  *Conn
	dir   Direction
	woken chan struct{}
	ended atomic.Bool // the sender has closed its end

	partial []byte
	waiting []*Message
}

// run returns when the end of the stream has been delivered or the connection is cut.
func (p *pipe) run(stub *toxics.ToxicStub) {
	var sending *stream.StreamChunk
	for {
		var due <-chan time.Time
		if sending == nil {
			if p.conn.cut.Load() {
				return
			}
			m, wait := p.next()
			switch {
			case m != nil && m.EOF:
				return
			case m != nil:
				sending = &stream.StreamChunk{Data: m.Data}
			case wait > 0:
				due = time.After(wait)
			}
		}
		input, output := stub.Input, stub.Output
		if p.ended.Load() || len(p.waiting) >= maxWaiting {
			input = nil
		}
		if sending == nil {
			output = nil
		} else if p.receiverGone() {
			sending = nil // Toxiproxy stops taking bytes once a write has failed.
			continue
		}
		select {
		case chunk := <-input:
			p.receive(chunk)
		case output <- sending:
			sending = nil
		case <-p.woken:
		case <-due:
		}
	}
}

func (p *pipe) receiverGone() bool { return p.conn.pipes[1-p.dir].ended.Load() }

func (p *pipe) receive(chunk *stream.StreamChunk) {
	if chunk == nil {
		p.ended.Store(true)
		p.conn.wake()
		p.waiting = append(p.waiting, &Message{EOF: true, Dir: p.dir, Conn: p.conn, arrived: time.Now(), met: true})
		return
	}
	data := chunk.Data
	if len(p.partial) > 0 {
		data = append(p.partial, data...)
	}
	p.waiting, p.partial = p.conn.decode(p.dir, data, chunk.Timestamp, p.waiting)
}

// next takes the message to deliver now. If there is none, it says how long until one is due.
func (p *pipe) next() (*Message, time.Duration) {
	c := p.conn
	if p.dir == Up {
		if data := c.takeInjected(); data != nil {
			return &Message{Data: data}, 0
		}
	}
	for len(p.waiting) > 0 && !c.cut.Load() {
		m := p.waiting[0]
		if !m.EOF && p.receiverGone() {
			p.pop()
			continue
		}
		if held, wait := c.link.gate(m); held || wait > 0 {
			if held && c.HungUp() && !c.used.Load() {
				// Dialled and given up within a partition: a real server would never hear of it.
				c.Cut()
			}
			return nil, wait
		}
		if !m.met {
			m.met = true
			c.used.Store(true)
			if !c.link.intercept(m) {
				continue
			}
		}
		p.pop()
		if !m.EOF {
			c.link.observe(m)
		}
		return m, 0
	}
	return nil, 0
}

func (p *pipe) pop() {
	p.waiting[0] = nil
	p.waiting = p.waiting[1:]
}
