package network_test

import (
	"io"
	"net"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/network"
)

func TestPorchWaitsBehindAForwardedPort(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	forwarder, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	t.Cleanup(func() { _ = forwarder.Close() })
	go func() {
		for refusals := 3; ; refusals-- {
			conn, err := forwarder.Accept()
			if err != nil {
				return
			}
			if refusals <= 0 {
				_, _ = io.CopyN(conn, conn, int64(len("hello")))
			}
			_ = conn.Close()
		}
	}()
	n, err := network.Start(func(err error) { t.Error(err) })
	check(err)
	t.Cleanup(func() { _ = n.Close() })
	porch, err := n.Porch(forwarder.Addr().String(), time.Minute, true)
	check(err)
	conn, err := net.Dial("tcp", porch)
	check(err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = io.WriteString(conn, "hello")
	check(err)
	if echo, err := io.ReadAll(conn); string(echo) != "hello" {
		t.Errorf("got %q, %v", echo, err)
	}
}
