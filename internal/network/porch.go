package network

import (
	"net"
	"sync"
	"time"
)

// Porch returns an address that leads to upstream, and waits a while for it to listen.
//
// A proxy accepts before it dials, so a peer that would have been refused, and dialled again, sees
// its connection close instead. Where peers rely on dialling again, put a porch behind the proxy.
// A forwarded port hides a refusal in the same way, so there a close before any answer counts as one.
func (n *Network) Porch(upstream string, patience time.Duration, forwarded bool) (string, error) {
	return n.Relay(func() (net.Conn, func(), error) {
		deadline := time.Now().Add(patience)
		conn, err := dialUntil(upstream, deadline)
		if err == nil && forwarded {
			conn = &knocking{Conn: conn, deadline: deadline}
		}
		return conn, func() {}, err
	})
}

const redialAfter = 5 * time.Millisecond

func dialUntil(addr string, deadline time.Time) (net.Conn, error) {
	for ; ; time.Sleep(redialAfter) {
		if conn, err := net.Dial("tcp", addr); err == nil || time.Now().After(deadline) {
			return conn, err
		}
	}
}

// knocking is a connection that dials again and repeats itself, until it is answered or its deadline passes.
type knocking struct {
	net.Conn
	deadline time.Time

	mu      sync.Mutex
	said    []byte
	settled bool // it will not dial again
}

func (k *knocking) Write(data []byte) (int, error) {
	k.mu.Lock()
	conn, settled := k.Conn, k.settled
	if !settled {
		k.said = append(k.said, data...)
	}
	k.mu.Unlock()
	if n, err := conn.Write(data); settled {
		return n, err
	}
	return len(data), nil // Read meets the same failure.
}

func (k *knocking) Read(data []byte) (int, error) {
	for {
		if n, err := k.Conn.Read(data); !k.again(n > 0) {
			return n, err
		}
	}
}

func (k *knocking) again(answered bool) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.settled = k.settled || answered || time.Now().After(k.deadline); k.settled {
		return false
	}
	time.Sleep(redialAfter)
	conn, err := dialUntil(k.RemoteAddr().String(), k.deadline)
	if err != nil {
		return false
	}
	_ = k.Conn.Close()
	k.Conn = conn
	_, _ = conn.Write(k.said) // The next Read meets the same failure.
	return true
}

func (k *knocking) Close() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.settled = true
	return k.Conn.Close()
}
