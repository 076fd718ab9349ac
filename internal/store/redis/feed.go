package redis

import (
	"context"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// feedPatience is how long a server that is awake gets to answer the witness.
const feedPatience = 2 * time.Second

// feed is the witness's connection to one server. On RESP3, one connection can both subscribe to
// keyspace notifications and MONITOR, and then gets them all in the order in which they happened.
type feed struct {
	server *node
	lost   func() // called when it may have missed something

	attribution attribution // only the connection's reader touches it
	attaching   sync.Mutex
	used        atomic.Bool // it has been attached, so the server has had clients

	mu       sync.Mutex
	conn     net.Conn        // nil while it is not attached
	barriers []chan struct{} // one for each PING that MONITOR has not shown yet
}

const (
	feedGreeting = "HELLO 3\r\nPSUBSCRIBE " + keyspacePrefix + "*\r\nMONITOR\r\n"
	barrierWord  = tagPrefix + "barrier"
	barrierPing  = "PING " + barrierWord + "\r\n"
	barrierShown = `"PING" "` + barrierWord + `"`
)

// attach connects if need be. It is called before any client's connection can carry a request, so
// that a server that has just restarted executes nothing unseen. One that is still loading its data
// refuses the witness, and is tried again.
func (f *feed) attach() {
	f.attaching.Lock()
	defer f.attaching.Unlock()
	for deadline := time.Now().Add(feedPatience); !f.attached() && f.server.process.Awake() && time.Now().Before(deadline); {
		conn, err := net.DialTimeout("tcp", f.server.addr, feedPatience)
		if err != nil {
			return // No client reaches the server either.
		}
		_, _ = io.WriteString(conn, feedGreeting) // The reader sees a failure.
		f.mu.Lock()
		f.conn = conn
		f.mu.Unlock()
		go f.read(conn)
		f.barrier(context.Background())
		if f.used.Swap(true) {
			f.lost() // The gap ends only now.
		}
		if !f.attached() {
			time.Sleep(5 * time.Millisecond)
		}
	}
}

func (f *feed) attached() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.conn != nil
}

// catchUp waits until all that the server has done so far is read, or a gap has been told, and reports
// whether that is so. It does not wait for a server that is frozen.
func (f *feed) catchUp(ctx context.Context) bool {
	if f.used.Load() && !f.attached() {
		f.attach()
	}
	return f.barrier(ctx)
}

// barrier sends a PING, and waits for MONITOR to show it.
func (f *feed) barrier(ctx context.Context) bool {
	passed := make(chan struct{})
	f.mu.Lock()
	if f.conn == nil {
		f.mu.Unlock()
		return true // It has no clients, or its loss has been told.
	}
	f.barriers = append(f.barriers, passed)
	_, _ = io.WriteString(f.conn, barrierPing) // The reader sees a failure.
	f.mu.Unlock()
	for deadline := time.Now().Add(feedPatience); f.server.process.Awake() && time.Now().Before(deadline); {
		select {
		case <-passed:
			return true
		case <-ctx.Done():
			return false
		case <-time.After(10 * time.Millisecond):
		}
	}
	return false
}

func (f *feed) read(conn net.Conn) {
	defer f.detach()
	var data []byte
	chunk, calibrated := make([]byte, 64<<10), false
	for {
		size, err := conn.Read(chunk)
		if err != nil {
			return
		}
		data = append(data, chunk[:size]...)
		for v, n := parse(data); n > 0; v, n = parse(data) {
			data = data[n:]
			if v.kind == '-' {
				return // The server is loading its data, or too busy to be watched.
			}
			// Whether the first PING is shown before or after its reply tells this version's order.
			if !calibrated && strings.Contains(v.word(0), barrierWord) {
				f.attribution.commandFirst, calibrated = v.kind == '+', true
			}
			f.take(v)
		}
	}
}

func (f *feed) take(v value) {
	switch {
	case v.kind == '>' && v.word(0) == "pmessage":
		if n, ok := parseNotification(v.word(2), v.word(3)); ok {
			f.attribution.notified(n)
		}
	case v.kind == '+':
		e, ok := parseExecution(v.word(0))
		if !ok {
			return
		}
		f.attribution.executed(e)
		if e.quoted == barrierShown {
			f.passBarrier()
		}
	}
}

func (f *feed) passBarrier() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.barriers) > 0 {
		close(f.barriers[0])
		f.barriers = f.barriers[1:]
	}
}

func (f *feed) detach() {
	f.attribution.pending, f.attribution.blocked = nil, nil
	f.lost()
	f.mu.Lock()
	defer f.mu.Unlock()
	_ = f.conn.Close()
	for _, passed := range f.barriers {
		close(passed)
	}
	f.conn, f.barriers = nil, nil
}
