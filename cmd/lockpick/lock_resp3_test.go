package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"time"

	"github.com/lockpick/lockpick/internal/wait"
)

// These traits use RESP3 in ways that go-redis does not offer. Both are sound.

// tracksKey waits for the push with which client-side caching says that the key has changed.
func tracksKey(l *redisLock) {
	var conn *resp3
	awaitPush := func(limit time.Duration) (err error) {
		if conn == nil {
			conn, err = l.dialRESP3("client", "tracking", "on")
		}
		if err != nil {
			return err
		}
		owner, err := conn.do("get", l.key)
		if err != nil || len(owner) == 0 {
			return err
		}
		_, _, err = conn.receive(limit)
		return err
	}
	l.pause = func(_ int, limit time.Duration) error {
		if awaitPush(min(l.config.Lease, limit)) == nil {
			return nil
		}
		if conn != nil {
			_ = conn.Close()
			conn = nil
		}
		return wait.For(l.life, pollPause)
	}
}

// takesWhileSubscribed takes the key on a connection that has subscribed, with a script that returns an array.
func takesWhileSubscribed(l *redisLock) {
	const take = `if redis.call('set', KEYS[1], ARGV[1], 'nx', 'px', ARGV[2]) then return {'won'} end return {'busy'}`
	var conn *resp3
	l.take = func(token string) (won bool, err error) {
		if conn == nil {
			conn, err = l.dialRESP3("subscribe", l.key)
		}
		if err != nil {
			return false, err
		}
		reply, err := conn.do("eval", take, "1", l.key, token, fmt.Sprint(l.config.Lease.Milliseconds()))
		if err != nil {
			_ = conn.Close()
			conn = nil
			return false, err
		}
		return reply[0] == "won", nil
	}
}

// resp3 is a bare connection. No string that it reads may have a line break.
type resp3 struct {
	net.Conn
	lines   *bufio.Scanner
	timeout time.Duration
}

// dialRESP3 opens a connection that ends with the lock, and sets it up with one command.
func (l *redisLock) dialRESP3(setUp ...string) (*resp3, error) {
	socket, err := net.DialTimeout("tcp", l.options.Addr, l.options.DialTimeout)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(l.life, func() { _ = socket.Close() })
	conn := &resp3{socket, bufio.NewScanner(socket), l.options.ReadTimeout}
	if _, err := conn.do("hello", "3"); err != nil {
		return nil, err
	}
	if err := conn.send(setUp); err != nil {
		return nil, err
	}
	if _, _, err := conn.receive(conn.timeout); err != nil {
		return nil, err
	}
	return conn, nil
}

// do sends a command and returns its reply, passing over any pushes.
func (c *resp3) do(command ...string) ([]string, error) {
	if err := c.send(command); err != nil {
		return nil, err
	}
	for {
		kind, words, err := c.receive(c.timeout)
		if err != nil || kind != '>' {
			return words, err
		}
	}
}

func (c *resp3) send(command []string) error {
	request := fmt.Appendf(nil, "*%d\r\n", len(command))
	for _, word := range command {
		request = fmt.Appendf(request, "$%d\r\n%s\r\n", len(word), word)
	}
	_, err := c.Write(request)
	return err
}

// receive reads one value, and returns its type and the strings and numbers in it.
func (c *resp3) receive(limit time.Duration) (kind byte, words []string, err error) {
	if err := c.SetReadDeadline(time.Now().Add(limit)); err != nil {
		return 0, nil, err
	}
	for unread := 1; unread > 0; unread-- {
		if !c.lines.Scan() {
			return 0, nil, fmt.Errorf("the connection ended: %w", cmp.Or(c.lines.Err(), io.EOF))
		}
		line := c.lines.Text()
		if kind == 0 {
			kind = line[0]
		}
		length, _ := strconv.Atoi(line[1:])
		switch line[0] {
		case '*', '>':
			unread += length
		case '%':
			unread += 2 * length
		case '$':
			c.lines.Scan()
			words = append(words, c.lines.Text())
		case '+', ':':
			words = append(words, line[1:])
		case '-':
			return 0, nil, errors.New(line[1:])
		}
	}
	return kind, words, nil
}
