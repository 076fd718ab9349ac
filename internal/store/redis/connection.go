package redis

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/lockpick/lockpick/internal/network"
)

// MONITOR names a sender by the address of the proxy's own socket, which nothing else reveals. So
// each connection begins with an ECHO of a tag, whose reply the client never sees.
const (
	tagPrefix  = "lockpick:"
	harnessTag = tagPrefix + "harness"
)

// mostUnexecuted bounds what is kept of requests that MONITOR has not shown, as when it was away.
const mostUnexecuted = 256

// connection is one of a client's connections, as the witness knows it.
type connection struct {
	tag        string
	session    *session // nil for the harness's own
	conn       *network.Conn
	seenClosed bool // the witness's mutex guards it

	mu         sync.Mutex
	unexecuted []*sentRequest // oldest first
}

// sentRequest is a request on its way to being executed.
type sentRequest struct {
	command string
	at      time.Time
}

// introduction is what goes before the connection's first request.
func (c *connection) introduction() []byte {
	return fmt.Appendf(nil, "*2\r\n$4\r\nECHO\r\n$%d\r\n%s\r\n", len(c.tag), c.tag)
}

func (c *connection) sent(r *sentRequest) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unexecuted = append(c.unexecuted[max(0, len(c.unexecuted)-mostUnexecuted):], r)
}

// rejected forgets a request that was answered with an error, which MONITOR may never show. A script
// stays, since it can fail after it has changed something.
func (c *connection) rejected(r *sentRequest) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !isScript(r.command) {
		c.unexecuted = slices.DeleteFunc(c.unexecuted, func(other *sentRequest) bool { return other == r })
	}
}

// executed returns when the client sent the command that the server has now run.
func (c *connection) executed(command string) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.unexecuted, func(r *sentRequest) bool { return r.command == command })
	if i < 0 {
		return time.Now()
	}
	at := c.unexecuted[i].at
	c.unexecuted = c.unexecuted[i+1:]
	return at
}

// closed reports whether the server's side of the connection is gone.
func (c *connection) closed() bool { return c.conn != nil && c.conn.Closed() }

// forgotten reports whether its trial is over.
func (c *connection) forgotten() bool { return c.session == nil || c.session.resource.removed.Load() }
