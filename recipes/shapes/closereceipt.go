package shapes

import (
	"bytes"
	"context"
	"encoding/binary"
	"net"
	"slices"
	"sync/atomic"
)

// A request starts with its length, its id and its opcode. The reply to a close has no body.
const (
	requestHeaderSize = 12
	opCloseSession    = -11
	emptyReplySize    = 16
)

// closeReceipt tells whether a server has answered the close of a ZooKeeper session, which
// go-zookeeper does not say. It can miss an answer that arrives in pieces.
type closeReceipt struct {
	awaited  atomic.Pointer[[]byte] // how the reply starts, once the close has been sent
	received atomic.Bool
}

func (r *closeReceipt) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return receiptConn{conn, r}, nil
}

type receiptConn struct {
	net.Conn
	receipt *closeReceipt
}

// Write relies on the library writing one whole request at a time.
func (c receiptConn) Write(request []byte) (int, error) {
	if len(request) == requestHeaderSize && int32(binary.BigEndian.Uint32(request[8:])) == opCloseSession {
		id := request[4:8]
		reply := slices.Concat(binary.BigEndian.AppendUint32(nil, emptyReplySize), id)
		c.receipt.awaited.Store(&reply)
	}
	return c.Conn.Write(request)
}

func (c receiptConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if awaited := c.receipt.awaited.Load(); awaited != nil && bytes.HasPrefix(p[:n], *awaited) {
		c.receipt.received.Store(true)
	}
	return n, err
}
