package session

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"net"
	"time"

	"github.com/go-zookeeper/zk"
)

const (
	// bufferSize is the largest request, and the size that the buffer for replies starts at.
	bufferSize = 16 << 10
	// maxReply allows a listing of about 250,000 waiters.
	maxReply = 16 << 20

	lengthSize = 4  // every frame starts with its length
	headerSize = 16 // a reply's xid, zxid and error; a handshake's version, timeout and session
	peekSize   = 64 // covers a whole handshake, or a reply's header and a multi's first result
)

// The opcodes that matter to the lease.
const (
	opCreate          = 1
	opDelete          = 2
	opSetData         = 5
	opMulti           = 14
	opCreateContainer = 19
	opAuth            = 100
)

// wire is a connection that tells the lease what passes over it. The library hides all that the
// lease needs: the negotiated timeout, its pings, and when each request really left.
type wire struct {
	net.Conn
	library *zk.Conn
	lease   *lease
	reader  *bufio.Reader
	giveUp  *time.Timer // closes a connection whose handshake goes unanswered

	helloAt time.Time // when the handshake was sent
	greeted bool      // whether it has been answered
	unread  int       // bytes of the present frame
}

func newWire(conn net.Conn, library *zk.Conn, l *lease, patience time.Duration) *wire {
	// The library has one setting for both the size its reply buffer starts at and the size it may
	// grow to. It is small while the buffer is made, and Read raises it afterwards.
	zk.WithMaxBufferSize(bufferSize)(library)
	return &wire{
		Conn:    conn,
		library: library,
		lease:   l,
		reader:  bufio.NewReader(conn),
		giveUp:  time.AfterFunc(patience, func() { _ = conn.Close() }),
	}
}

// Write relies on the library writing one whole frame at a time.
func (w *wire) Write(frame []byte) (int, error) {
	if w.helloAt.IsZero() {
		w.helloAt = time.Now()
	} else if xid, op := word(frame, 1), word(frame, 2); op != opAuth { // auth touches no session
		w.lease.sent(xid, op, time.Now())
	}
	n, err := w.Conn.Write(frame)
	if err != nil {
		// The library hands this error to the request's caller as it is.
		return n, fmt.Errorf("%w: %w", zk.ErrConnectionClosed, err)
	}
	return n, nil
}

// Read looks at each frame before the library does, so that the lease is up to date by the time a
// call returns.
func (w *wire) Read(p []byte) (int, error) {
	if w.unread == 0 {
		if err := w.nextFrame(); err != nil {
			return 0, err
		}
	}
	n, err := w.reader.Read(p[:min(len(p), w.unread)])
	w.unread -= n
	return n, err
}

func (w *wire) nextFrame() error {
	head, err := w.reader.Peek(lengthSize)
	if err != nil {
		return err
	}
	length := int(word(head, 0))
	if length < headerSize || length > maxReply {
		return fmt.Errorf("zk: a reply of %d bytes is out of range", length)
	}
	if head, err = w.reader.Peek(lengthSize + min(length, peekSize)); err != nil {
		return err
	}
	w.unread = lengthSize + length
	body := head[lengthSize:]

	if !w.greeted {
		w.greeted = true
		w.giveUp.Stop()
		if ms := word(body, 1); ms > 0 { // an expired session is granted no time
			w.lease.connected(w.helloAt, time.Duration(ms)*time.Millisecond)
		}
		return nil
	}
	if length > bufferSize {
		zk.WithMaxBufferSize(maxReply)(w.library) // safe: only this goroutine reads the setting
	}
	w.lease.answered(word(body, 0), func(op int32) bool { return committed(op, body) }, time.Now())
	return nil
}

// committed reports whether a reply shows that a quorum accepted a write from a live session.
func committed(op int32, reply []byte) bool {
	if word(reply, 3) != 0 {
		return false
	}
	switch op {
	case opCreate, opDelete, opSetData, opCreateContainer:
		return true
	case opMulti:
		// A multi that failed has a clean header, and results of type -1.
		return len(reply) >= headerSize+4 && word(reply, 4) != -1
	default:
		return false
	}
}

func word(b []byte, i int) int32 { return int32(binary.BigEndian.Uint32(b[4*i:])) }
