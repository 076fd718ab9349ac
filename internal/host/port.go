package host

import (
	"fmt"
	"math/rand/v2"
	"net"
)

// Servers listen below the ports that the kernel hands out, or an outgoing connection could take
// a server's port while that server is down.
const (
	firstPort = 12000
	lastPort  = 32000
)

// Addr reserves a free loopback address until the host closes.
func (h *Host) Addr() (string, error) {
	var err error
	for range 100 {
		addr := fmt.Sprintf("%s:%d", Loopback, firstPort+rand.IntN(lastPort-firstPort))
		// The UDP port of the same number is a lock that other lockpicks respect, and that dies with us.
		var lock net.PacketConn
		if lock, err = net.ListenPacket("udp", addr); err != nil {
			continue
		}
		var probe net.Listener
		if probe, err = net.Listen("tcp", addr); err != nil {
			_ = lock.Close()
			continue
		}
		h.mu.Lock()
		h.held = append(h.held, lock)
		h.mu.Unlock()
		return addr, probe.Close()
	}
	return "", fmt.Errorf("find a free port: %w", err)
}
