package network

import (
	"io"
	"net"
	"time"
)

// Porch returns an address that leads to upstream, and waits a while for it to listen.
//
// A proxy accepts before it dials, so a peer that would have been refused, and dialled again, sees
// its connection close instead. Where peers rely on dialling again, put a porch behind the proxy.
func (n *Network) Porch(upstream string, patience time.Duration) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.porches = append(n.porches, listener)
	go func() {
		for guest, err := listener.Accept(); err == nil; guest, err = listener.Accept() {
			go usher(guest, upstream, time.Now().Add(patience))
		}
	}()
	return listener.Addr().String(), nil
}

func usher(guest net.Conn, upstream string, deadline time.Time) {
	server, err := net.Dial("tcp", upstream)
	for ; err != nil && time.Now().Before(deadline); server, err = net.Dial("tcp", upstream) {
		time.Sleep(5 * time.Millisecond)
	}
	if err != nil {
		_ = guest.Close()
		return
	}
	relay := func(to, from net.Conn) {
		// Hiding the connections' types keeps io.Copy from splicing, which is slower for small messages.
		_, _ = io.Copy(struct{ io.Writer }{to}, struct{ io.Reader }{from})
		_ = to.Close()
	}
	go relay(server, guest)
	relay(guest, server)
}
