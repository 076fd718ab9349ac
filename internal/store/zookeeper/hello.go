package zookeeper

import (
	"encoding/binary"

	"github.com/lockpick/lockpick/internal/network"
)

// hello is the codec of an election link. A server opens one by saying its own address, and a peer
// with a higher id hangs up and dials that address, which would go round the proxies. So hello
// puts the proxy for the way back in its place.
type hello struct {
	addr string
	done bool
}

func (h *hello) Next(dir network.Direction, data []byte) (*network.Message, int) {
	if dir == network.Down || h.done {
		return network.Raw{}.Next(dir, data)
	}
	const head = 8 + 8 // the protocol's version, the server's id
	if len(data) < head {
		return nil, 0
	}
	_, n := frame(data[head:])
	if n == 0 {
		return nil, 0
	}
	h.done = true
	rewritten := binary.BigEndian.AppendUint32(data[:head:head], uint32(len(h.addr)))
	return &network.Message{Data: append(rewritten, h.addr...)}, head + n
}
