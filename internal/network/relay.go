package network

import (
	"errors"
	"fmt"
	"io"
	"net"
)

// Relay returns an address whose connections lead wherever dial says, to stand behind a proxy.
// What dial returns beside the connection is called when that has ended.
func (n *Network) Relay(dial func() (conn net.Conn, ended func(), err error)) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.relays = append(n.relays, listener)
	go func() {
		for {
			guest, err := listener.Accept()
			if err != nil {
				if !errors.Is(err, net.ErrClosed) {
					n.broken(fmt.Errorf("a relay stopped accepting: %w", err))
				}
				return
			}
			go func() {
				defer guest.Close() //nolint:errcheck // There is no one to tell.
				if server, ended, err := dial(); err == nil {
					go pour(server, guest)
					pour(guest, server)
					ended()
				}
			}()
		}
	}()
	return listener.Addr().String(), nil
}

func pour(to, from net.Conn) {
	// Hiding the connections' types keeps io.Copy from splicing, which is slower for small messages.
	_, _ = io.Copy(struct{ io.Writer }{to}, struct{ io.Reader }{from})
	_ = to.Close()
}
