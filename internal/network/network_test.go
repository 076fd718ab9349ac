package network

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

// lines is a protocol whose messages end in a newline.
type lines struct{}

func (lines) Next(_ Direction, data []byte) (*Message, int) {
	n := bytes.IndexByte(data, '\n') + 1
	return &Message{Data: data[:n], Meaning: Meaning{Name: strings.TrimSpace(string(data[:n]))}}, n
}

// rig is a link to a server that echoes each line and reports it.
type rig struct {
	*Link
	t     *testing.T
	addr  string
	heard chan string
}

func newRig(t *testing.T) *rig {
	t.Helper()
	n, err := Start(func(err error) { t.Error(err) })
	must(t, err)
	server, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(n.Close(), server.Close())) })
	r := &rig{Link: n.Link(), t: t, heard: make(chan string, 4096)}
	r.addr, err = r.Listen(server.Addr().String(), 0, func(*Conn) Codec { return lines{} })
	must(t, err)
	go func() {
		for conn, err := server.Accept(); err == nil; conn, err = server.Accept() {
			go func() {
				for in := bufio.NewScanner(conn); in.Scan(); {
					r.heard <- in.Text()
					_, _ = fmt.Fprintln(conn, in.Text())
				}
				_ = conn.Close()
				r.heard <- "EOF"
			}()
		}
	}()
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) send(text string) net.Conn {
	conn, err := net.Dial("tcp", r.addr)
	must(r.t, err)
	_, err = io.WriteString(conn, text)
	must(r.t, err)
	return conn
}

func (r *rig) hears(want ...string) {
	r.t.Helper()
	for _, line := range want {
		select {
		case got := <-r.heard:
			if got != line {
				r.t.Fatalf("the server heard %q, want %q", got, line)
			}
		case <-time.After(10 * time.Second):
			r.t.Fatalf("the server never heard %q", line)
		}
	}
}

func (r *rig) hearsNothing() {
	r.t.Helper()
	select {
	case got := <-r.heard:
		r.t.Fatalf("the server heard %q", got)
	case <-time.After(100 * time.Millisecond):
	}
}

func TestStallIsSilentAndLosesNothing(t *testing.T) {
	r := newRig(t)
	conn := r.send("one\n")
	r.hears("one")
	_, err := conn.Read(make([]byte, 4))
	must(t, err)
	heal := r.Stall()
	_, err = io.WriteString(conn, "two\nthree\n")
	must(t, errors.Join(err, conn.SetReadDeadline(time.Now().Add(50*time.Millisecond))))
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("read during the stall: %v, want silence", err)
	}
	must(t, conn.Close())
	r.hearsNothing()
	heal()
	r.hears("two", "three", "EOF")
}

func TestConnectionGivenUpWithinAStallNeverSpeaks(t *testing.T) {
	r := newRig(t)
	defer r.Stall()()
	must(t, r.send("hello\n").Close())
	r.hears("EOF")
}

func TestHeldMessageArrivesAfterItsClientHasGone(t *testing.T) {
	r := newRig(t)
	held := make(chan func(), 1)
	r.Intercept(func(late *Message) bool {
		if late.Name == "late" && late.Dir == Up {
			held <- r.Hold(func(m *Message) bool { return m == late })
		}
		return false
	})
	conn := r.send("late\nbehind\n")
	deliver := <-held
	must(t, conn.Close())
	r.hearsNothing()
	deliver()
	r.hears("late", "behind", "EOF")
}

func TestCutTakesTheMessageUnlessItIsLetThrough(t *testing.T) {
	for through, want := range map[bool]string{false: "", true: "x\n"} {
		r := newRig(t)
		r.Intercept(func(m *Message) bool {
			if m.Dir == Down {
				m.Conn.Cut()
			}
			return through
		})
		if got, _ := io.ReadAll(r.send("x\n")); string(got) != want {
			t.Errorf("through=%v: the client read %q, want %q", through, got, want)
		}
	}
}

func TestSlowDelaysEachWay(t *testing.T) {
	r := newRig(t)
	r.Slow(40*time.Millisecond, nil)
	began := time.Now()
	_, err := r.send("x\n").Read(make([]byte, 2))
	if took := time.Since(began); err != nil || took < 80*time.Millisecond {
		t.Errorf("the echo took %s, %v; want at least 80ms", took, err)
	}
}

// The pairing rests on the order in which Toxiproxy calls NewState, which it does not promise.
func TestBothDirectionsOfAConnectionArePaired(t *testing.T) {
	r := newRig(t)
	var askedOn sync.Map
	r.Observe(func(m *Message) {
		if conn, _ := askedOn.LoadOrStore(m.Name, m.Conn); conn != m.Conn {
			t.Errorf("%s was answered on another connection", m.Name)
		}
	})
	before := runtime.NumGoroutine() + 10 // Some of the rig is still starting; a leak would be hundreds.
	var clients sync.WaitGroup
	for i := range 300 {
		clients.Go(func() {
			conn := r.send(fmt.Sprintln(i))
			if _, err := conn.Read(make([]byte, 8)); errors.Join(err, conn.Close()) != nil {
				t.Error(err)
			}
		})
	}
	clients.Wait()
	for deadline := time.Now().Add(20 * time.Second); runtime.NumGoroutine() > before || len(r.Conns()) > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines and %d connections are left", runtime.NumGoroutine()-before, len(r.Conns()))
		}
	}
}

func TestClosedLinkRefuses(t *testing.T) {
	r := newRig(t)
	r.Close()
	if got, _ := io.ReadAll(r.send("x\n")); len(got) > 0 {
		t.Errorf("read %q from a closed link", got)
	}
}

func TestControlPortNeedsTheSecret(t *testing.T) {
	r := newRig(t)
	response, err := http.Get("http://" + r.network.control.Addr + "/proxies")
	must(t, err)
	if must(t, response.Body.Close()); response.StatusCode != http.StatusNotFound {
		t.Errorf("status %s, want 404", response.Status)
	}
}
