package redis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lockpick/lockpick/internal/network"
)

// The names of messages and results.
const (
	eval    = "eval" // a script or a function, however it is called
	other   = "other"
	message = "message" // any push: a published message, or the invalidation of a cached key

	refused  = "refused" // nil or zero, whatever the client makes of that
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
	// pushes are the first words of what a server sends unasked.
	pushes = []string{"message", "pmessage", "smessage", "invalidate"}
)

func isScript(command string) bool {
	switch command {
	case "eval", "evalsha", "eval_ro", "evalsha_ro", "fcall", "fcall_ro":
		return true
	}
	return false
}

// decoder is the codec of a client's connection to a server.
type decoder struct {
	connection    *connection
	introduced    [2]bool // the connection's tag has passed in this direction
	asked         []request
	answered      time.Time // when the latest reply came
	subscriptions subscriptions
	queuing       bool // it is between MULTI and EXEC
}

// request is what a reply needs to know of its request.
type request struct {
	network.Meaning
	*sentRequest
	arguments   int
	slow        bool // the server may take its time over it
	conditional bool // nil or zero says that it did nothing because the key was taken
}

func (d *decoder) Next(dir network.Direction, data []byte) (*network.Message, int) {
	v, n := parse(data)
	if n == 0 {
		return nil, 0
	}
	m, first := &network.Message{Data: data[:n]}, !d.introduced[dir]
	d.introduced[dir] = true
	switch {
	case dir == network.Down && first:
		return nil, n
	case dir == network.Down:
		m.Meaning = d.answer(v)
	case len(v.words) > 0: // Redis does not answer an empty line.
		m.Meaning = d.request(v)
		m.Data = keepNotifications(v, m.Data)
	}
	if first {
		m.Data = append(d.connection.introduction(), m.Data...)
	}
	return m, n
}

func (d *decoder) request(v value) network.Meaning {
	command, now := strings.ToLower(v.word(0)), time.Now()
	m := network.Meaning{Kind: network.Request, Name: command, Subject: v.word(1), Session: onlySession, Sent: now}
	q := request{sentRequest: &sentRequest{command, now}, arguments: len(v.words) - 1}
	hasOption := func(from int, option string) bool {
		return slices.ContainsFunc(v.words[min(from, len(v.words)):], func(word string) bool { return strings.EqualFold(word, option) })
	}
	_, m.Waits = blockingPops[command]
	switch {
	case isScript(command):
		// A script that is not cached is refused and sent again, which should not count twice.
		m.Name, m.Subject, m.Tentative = eval, v.word(3), strings.HasPrefix(command, "evalsha")
	case command == "psubscribe", command == "ssubscribe":
		m.Name = "subscribe"
	case command == "wait":
		m.Subject = "for " + m.Subject
	case command == "xread", command == "xreadgroup":
		m.Waits = hasOption(1, "block")
	}
	q.slow = m.Waits || command == "wait" || command == "waitaof"
	q.conditional = command == "setnx" || command == "set" && hasOption(3, "nx") && !hasOption(3, "get")
	m.Routine = slices.Contains(routine, m.Name)
	if m.Routine {
		m.Subject, m.Ping = "", true
	} else if !slices.Contains(commands, m.Name) {
		m.Name, m.Subject = other, m.Name+" "+m.Subject
	}
	// A transaction does nothing before its EXEC, so a fault anywhere in it is one at that.
	d.queuing = command == "multi" || d.queuing && command != "exec" && command != "discard"
	m.Ping = m.Ping || d.queuing || command == "watch" || command == "unwatch"
	q.Meaning = m
	d.asked = append(d.asked, q)
	d.connection.sent(q.sentRequest)
	return m
}

// scriptDigest is the one that an EVALSHA names. The connection's introduction may go before it.
func scriptDigest(request *network.Message) (digest string) {
	for data := request.Data; ; {
		v, n := parse(data)
		if n == 0 {
			return digest
		}
		digest, data = v.word(1), data[n:]
	}
}

// keepNotifications has a library's own CONFIG SET leave on the notifications that the witness needs.
func keepNotifications(v value, data []byte) []byte {
	if !strings.EqualFold(v.word(0), "config") || !strings.EqualFold(v.word(1), "set") {
		return data
	}
	data = fmt.Appendf(nil, "*%d\r\n", len(v.words))
	for i, word := range v.words {
		if i > 0 && strings.EqualFold(v.words[i-1], notifySetting) {
			word += notifyFlags
		}
		data = fmt.Appendf(data, "$%d\r\n%s\r\n", len(word), word)
	}
	return data
}

// unasked is a message from the server that answers no request, and is of no interest.
var unasked = network.Meaning{Kind: network.Reply, Name: other, Routine: true, Ping: true}

// answer reads a reply or a push.
func (d *decoder) answer(v value) network.Meaning {
	first := v.word(0)
	awaited := len(d.asked) > 0 && d.asked[0].command == first
	pushed := v.kind == '>' || v.kind == '*' && d.subscriptions.any() && !d.subscriptions.pushesApart
	switch {
	case pushed && slices.Contains(pushes, first):
		return network.Meaning{Kind: network.Event, Name: message, Subject: v.word(1), Session: onlySession}
	case isSubscribing(first) && (pushed || awaited && v.kind == '*'):
		return d.confirmation(v, awaited)
	case v.kind == '>' || len(d.asked) == 0:
		return unasked
	}
	return d.reply(v)
}

// confirmation takes the first that a request gets for its reply.
func (d *decoder) confirmation(v value, awaited bool) network.Meaning {
	s, m := &d.subscriptions, unasked
	if s.owed > 0 {
		s.owed--
	} else if awaited {
		s.owed = s.confirmations(v.word(0), d.asked[0].arguments) - 1
		m = d.reply(v)
	}
	s.pushesApart = v.kind == '>'
	s.confirm(v.word(0), v.word(1))
	return m
}

func (d *decoder) reply(v value) network.Meaning {
	q, first, now := d.asked[0], v.word(0), time.Now()
	d.asked = d.asked[1:]
	m := q.Meaning
	if !q.slow {
		// The server gets to a request only when it has answered the one before.
		m.Took = min(now.Sub(q.at), now.Sub(d.answered))
	}
	d.answered = now
	m.Kind, m.Result = network.Reply, network.OK
	switch {
	case v.kind == '-' && strings.HasPrefix(first, "NOSCRIPT"):
		m.Result = noScript
	case v.kind == '-' || v.kind == '!':
		m.Result, m.Detail = failed, fmt.Sprintf("%.60s", first)
		d.connection.rejected(q.sentRequest)
	case (v.null || v.kind == ':' && first == "0") && q.conditional:
		m.Result = refused
	case v.null || v.kind == ':' && first == "0":
		m.Result, m.Detail = refused, cmp.Or(first, "nil")
	case v.kind == ':':
		m.Detail = first
	case q.command == "reset":
		d.subscriptions = subscriptions{}
	}
	// Whether a script is cached depends on the trials before, so that is no place for a fault.
	m.Tentative, m.Ping = m.Result == noScript, m.Ping || m.Result == noScript
	m.Waits = m.Result == refused && q.conditional || m.Name == "subscribe"
	return m
}
