package redis

import (
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
)

// addressBook is the codec of a client's connections to Sentinels. It turns the ports of the fronts
// that they name into those of the client's own proxies.
type addressBook struct {
	ports atomic.Pointer[[]string] // pairs of a front's port and the proxy's
}

// The kernel's ports all have five digits, so a rewrite leaves every length as it is.
var fiveDigits = regexp.MustCompile(`\b\d{5}\b`)

func (b *addressBook) Next(dir network.Direction, data []byte) (*network.Message, int) {
	_, n := parse(data)
	m := &network.Message{Data: data[:n]}
	if ports := b.ports.Load(); dir == network.Down && ports != nil {
		m.Data = fiveDigits.ReplaceAllFunc(m.Data, func(port []byte) []byte {
			for pair := range slices.Chunk(*ports, 2) {
				if pair[0] == string(port) && len(pair[1]) == len(port) {
					return []byte(pair[1])
				}
			}
			return port
		})
	}
	return m, n
}

// peerCodec is the codec of a connection to a front. All peers dial the same front, since Sentinel
// would repoint a replica that used another address, so a replica is known by what it announces.
type peerCodec struct {
	conn    *network.Conn
	cluster *cluster
}

func (p *peerCodec) Next(dir network.Direction, data []byte) (*network.Message, int) {
	if dir == network.Down || p.conn.Dialer() >= 0 {
		return network.Raw{}.Next(dir, data)
	}
	v, n := parse(data)
	switch command := strings.ToLower(v.word(0)); {
	case command == "replconf" && v.word(1) == "listening-port":
		if number, known := p.cluster.fronts.Load(v.word(2)); known {
			p.conn.SetDialer(number.(int))
		}
	case (command == "slaveof" || command == "replicaof") && strings.EqualFold(v.word(1), "no"):
		p.cluster.site.Upheavals.Add(1)
	}
	return &network.Message{Data: data[:n]}, n
}

// announce lets the links between servers know a server by the port of its front.
func (c *cluster) announce(n *node) { c.fronts.Store(store.Port(n.front), n.number) }
