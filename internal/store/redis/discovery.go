package redis

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/lockpick/lockpick/internal/host"
	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
)

// addressBook is the codec of a client's connections to Sentinels. It turns the addresses of the
// fronts that they name into those of the client's own proxies.
type addressBook struct {
	host  string                   // of every front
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
		m.Data = b.rehost(m.Data)
	}
	return m, n
}

// Sentinel gives addresses in strings of one line.
var oneLineString = regexp.MustCompile(`\$(\d+)\r\n([^\r\n]*)\r\n`)

// rehost puts loopback in place of the name by which containers know the harness.
func (b *addressBook) rehost(data []byte) []byte {
	if b.host == host.Loopback {
		return data
	}
	return oneLineString.ReplaceAllFunc(data, func(whole []byte) []byte {
		match := oneLineString.FindSubmatch(whole)
		if string(match[1]) != strconv.Itoa(len(match[2])) {
			return whole
		}
		text := strings.ReplaceAll(string(match[2]), b.host, host.Loopback)
		return fmt.Appendf(nil, "$%d\r\n%s\r\n", len(text), text)
	})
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
