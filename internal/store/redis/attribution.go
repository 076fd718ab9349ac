package redis

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// attribution works out whose request caused each keyspace notification of one server, from the
// MONITOR lines around it. It does no I/O.
type attribution struct {
	// commandFirst says that MONITOR shows a command before its notifications, as Redis 6.0 does.
	// Later versions show it after them. All show a script before the commands that it calls.
	commandFirst bool
	connections  func(tag string) *connection // finds the connection that introduced itself with a tag
	changed      func(notification, cause)
	unattributed func(notification)

	tags    map[string]string // by the address that the server sees
	request cause             // the latest command that came from a connection
	latest  cause             // the latest of all, which a script may have called
	pending []notification    // whose command is still to be shown
	blocked []blockedPop      // oldest first
	served  blockedPop        // the latest that was
	emptied string            // its key, if the previous notification was its pop, which a del may follow
}

// cause is a command, and the request that it is or is part of.
type cause struct {
	execution
	from    *connection // nil for a sender that is no client, such as a replica's primary
	request execution
	sent    time.Time
}

// blockedPop is a client that waits in the server for something to pop. MONITOR shows its command
// when it is asked, and nothing when it is served.
type blockedPop struct {
	cause
	keys     []string // and the command's other arguments
	deadline time.Time
}

// executed takes a line of MONITOR.
func (a *attribution) executed(e execution) {
	c := a.request
	if e.origin != scriptOrigin {
		c = a.requested(e)
		a.request = c
	}
	c.execution = e
	a.latest, a.emptied = c, ""
	if len(a.pending) == 0 && e.origin != scriptOrigin && c.from != nil {
		a.block(c)
	}
	for _, n := range a.pending {
		a.attribute(n, c)
	}
	a.pending = a.pending[:0]
}

// attribute puts a notification down to the command beside it, if that names its key. If not, it is that
// of a blocked pop that was served in the very moment at which its wait ended.
func (a *attribution) attribute(n notification, c cause) {
	if slices.Contains(c.arguments(), n.key) {
		a.changed(n, c)
	} else if i := slices.IndexFunc(a.blocked, func(b blockedPop) bool { return slices.Contains(b.keys, n.key) }); i >= 0 {
		a.changed(n, a.blocked[i].cause)
	} else {
		a.unattributed(n)
	}
}

// requested finds the client's request that a command is.
func (a *attribution) requested(e execution) cause {
	command := e.command()
	if command == "echo" {
		if arguments := e.arguments(); len(arguments) == 1 && strings.HasPrefix(arguments[0], tagPrefix) {
			a.tags[e.origin] = arguments[0]
			return cause{}
		}
	}
	c := cause{request: e, from: a.connections(a.tags[e.origin])}
	if c.from != nil {
		c.sent = c.from.executed(command)
		// A connection that sends a command is no longer blocked.
		a.blocked = slices.DeleteFunc(a.blocked, func(b blockedPop) bool { return b.from == c.from })
	}
	return c
}

// block notes a blocking pop that has found nothing so far.
func (a *attribution) block(c cause) {
	timeoutFirst, blocks := blockingPops[c.command()]
	if !blocks {
		return
	}
	b := blockedPop{cause: c, keys: c.arguments()}
	timeout := len(b.keys) - 1
	if timeoutFirst {
		timeout = 0
	}
	if len(b.keys) > 0 {
		if seconds, _ := strconv.ParseFloat(b.keys[timeout], 64); seconds > 0 {
			b.deadline = time.Now().Add(time.Duration(seconds * float64(time.Second)))
		}
	}
	a.blocked = slices.DeleteFunc(a.blocked, func(b blockedPop) bool { return b.from.forgotten() })
	a.blocked = append(a.blocked, b)
}

// blockingPops says of each blocking pop whether its timeout is its first argument, or its last.
var blockingPops = map[string]bool{
	"blpop": false, "brpop": false, "brpoplpush": false, "blmove": false, "bzpopmin": false, "bzpopmax": false,
	"blmpop": true, "bzmpop": true,
}

// notified takes a keyspace notification.
func (a *attribution) notified(n notification) {
	switch {
	case n.byServer():
		a.changed(n, cause{})
	case a.servesBlockedPop(n):
		a.changed(n, a.served.cause)
	case a.commandFirst:
		a.attribute(n, a.latest)
	default:
		a.pending = append(a.pending, n)
	}
}

// servesBlockedPop reports whether a notification is a blocked client's doing, and sets served.
// While one is blocked on a key, that key is empty for everyone else.
func (a *attribution) servesBlockedPop(n notification) bool {
	if n.event == "del" && a.emptied == n.key {
		a.emptied = ""
		return true
	}
	a.emptied = ""
	if !n.pops() {
		return false
	}
	// The server serves the one that has waited longest.
	oldest := slices.IndexFunc(a.blocked, func(b blockedPop) bool { return b.waiting() && slices.Contains(b.keys, n.key) })
	if oldest < 0 {
		return false
	}
	a.served, a.emptied = a.blocked[oldest], n.key
	a.blocked = slices.Delete(a.blocked, oldest, oldest+1)
	return true
}

func (b blockedPop) waiting() bool {
	return !b.from.closed() && (b.deadline.IsZero() || time.Now().Before(b.deadline))
}
