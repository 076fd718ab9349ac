package redis

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lockpick/lockpick/internal/network"
)

// The names of messages and results.
const (
	eval    = "eval" // a script or a function, however it is called
	other   = "other"
	message = "message"

	refused  = "refused" // nil or zero
	noScript = "noScript"
	failed   = "error"
)

var (
	commands = []string{
		"set", "setnx", "get", "getset", "getdel", "del", "unlink", "exists", "expire", "pexpire", "ttl", "pttl", "incr",
		eval, "wait", "watch", "unwatch", "multi", "exec", "publish", "subscribe", "unsubscribe", "blpop", "lpush", "rpush",
	}
	// routine commands set a connection up or keep it alive.
	routine = []string{"hello", "auth", "client", "select", "ping", "info", "role", "command", "script", "quit"}
)

// decoder is the codec of a client's connection to a server.
type decoder struct {
	session    *session
	asked      []network.Meaning
	sent       []time.Time
	subscribed bool
}

func (d *decoder) Next(dir network.Direction, data []byte) (*network.Message, int) {
	v, n := parse(data)
	if n == 0 {
		return nil, 0
	}
	m := &network.Message{Data: data[:n]}
	if dir == network.Down {
		m.Meaning = d.answer(v)
	} else if len(v.words) > 0 { // Redis does not answer an empty line.
		m.Meaning = d.request(v)
		d.asked, d.sent = append(d.asked, m.Meaning), append(d.sent, time.Now())
	}
	return m, n
}

func (d *decoder) request(v value) network.Meaning {
	m := network.Meaning{Kind: network.Request, Name: strings.ToLower(v.word(0)), Subject: v.word(1)}
	var marks []string // what the client may be writing into a key, to know it for its own
	switch m.Name {
	case eval, "evalsha", "fcall":
		keys, _ := strconv.Atoi(v.word(2))
		// A script that is not cached is refused and sent again, which should not count twice.
		m.Name, m.Subject, m.Tentative = eval, v.word(3), m.Name == "evalsha"
		arguments := v.words[min(len(v.words), 3+max(0, min(keys, len(v.words)))):]
		marks = slices.DeleteFunc(slices.Clone(arguments), isNumber)
		if len(marks) == 0 {
			d.session.sentNumbers(m.Subject, arguments)
		}
	case "set", "setnx", "getset":
		marks = []string{v.word(2)}
	case "psubscribe", "ssubscribe":
		m.Name = "subscribe"
	case "wait":
		m.Subject = "for " + m.Subject
	}
	d.subscribed = d.subscribed || m.Name == "subscribe"
	if m.Routine = slices.Contains(routine, m.Name); m.Routine {
		m.Subject, m.Ping = "", true
	} else if !slices.Contains(commands, m.Name) {
		m.Name, m.Subject = other, m.Name+" "+m.Subject
	}
	m.Session = d.session.sent(marks)
	return m
}

func isNumber(word string) bool {
	_, err := strconv.ParseFloat(word, 64)
	return err == nil || word == ""
}

func (d *decoder) answer(v value) network.Meaning {
	first := v.word(0)
	pushed := v.kind == '>' || d.subscribed && v.kind == '*'
	if pushed && strings.HasSuffix(first, message) {
		return network.Meaning{Kind: network.Event, Name: message, Subject: v.word(1), Session: d.session.Number()}
	}
	// A subscription to several channels has a reply for each, and other pushes answer nothing.
	if len(d.asked) == 0 || pushed && first != "pong" && !strings.Contains(d.asked[0].Name+d.asked[0].Subject, "subscribe") {
		return network.Meaning{Kind: network.Reply, Name: other, Routine: true, Ping: true}
	}
	m := d.asked[0]
	if !slices.Contains([]string{"wait", "blpop", other}, m.Name) {
		m.Took = time.Since(d.sent[0])
	}
	d.asked, d.sent = d.asked[1:], d.sent[1:]
	m.Kind, m.Result = network.Reply, network.OK
	switch {
	case v.kind == '-' && strings.HasPrefix(first, "NOSCRIPT"):
		m.Result = noScript
	case v.kind == '-' || v.kind == '!':
		m.Result, m.Detail = failed, fmt.Sprintf("%.60s", first)
	case v.null || v.kind == ':' && first == "0":
		m.Result = refused
	case v.kind == ':':
		m.Detail = first
	}
	// Whether a script is cached depends on the trials before, so that is no place for a fault.
	m.Tentative, m.Ping = m.Result == noScript, m.Ping || m.Result == noScript
	takes := m.Name == "set" || m.Name == "setnx"
	m.Waits = m.Result == refused && (takes || m.Name == eval) || m.Name == "subscribe"
	if takes && m.Result == network.OK {
		d.session.took()
	}
	return m
}
