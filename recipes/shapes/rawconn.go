package shapes

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"
)

// The first bytes of the RESP values that matter here.
const (
	respError = '-'
	respBulk  = '$'
	respArray = '*'
	respMap   = '%'
	respNull  = '_'
	respPush  = '>'
)

// rawConn is a connection to Redis, for what go-redis keeps to itself. It is of no use after an error.
type rawConn struct {
	net.Conn
	reader *bufio.Reader
}

// rawValue is the first line of a RESP value. Whatever follows that line is skipped.
type rawValue struct {
	kind byte
	text string
}

func dialRaw(ctx context.Context, address string) (*rawConn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return &rawConn{conn, bufio.NewReaderSize(conn, bufferSize)}, nil
}

// do sends a command and returns its reply. It drops the pushes that come before the reply.
func (c *rawConn) do(ctx context.Context, words ...string) (rawValue, error) {
	stop := context.AfterFunc(ctx, func() { _ = c.Close() })
	defer stop()
	request := fmt.Appendf(nil, "*%d\r\n", len(words))
	for _, word := range words {
		request = fmt.Appendf(request, "$%d\r\n%s\r\n", len(word), word)
	}
	if _, err := c.Write(request); err != nil {
		return rawValue{}, err
	}
	for {
		reply, err := c.read()
		if err != nil || reply.kind != respPush {
			return reply, err
		}
	}
}

func (c *rawConn) read() (rawValue, error) {
	line, err := c.reader.ReadString('\n')
	if err != nil {
		return rawValue{}, err
	}
	value := rawValue{kind: line[0], text: strings.TrimSpace(line[1:])}
	size, _ := strconv.Atoi(value.text) // Only the kinds that have a size use it.
	switch value.kind {
	case respError:
		err = fmt.Errorf("redis: %s", value.text)
	case respBulk:
		if size >= 0 {
			_, err = c.reader.Discard(size + len("\r\n"))
		}
	case respArray, respPush:
		err = c.skip(size)
	case respMap:
		err = c.skip(2 * size)
	}
	return value, err
}

func (c *rawConn) skip(values int) error {
	for range values {
		if _, err := c.read(); err != nil {
			return err
		}
	}
	return nil
}
