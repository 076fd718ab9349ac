package zookeeper

import (
	"fmt"
	"path"
	"time"

	"github.com/lockpick/lockpick/internal/network"
)

// decoder is the codec of a client's connection.
type decoder struct {
	session   *session
	ledger    *ledger
	greeted   [2]bool // the handshake has passed in this direction
	number    int     // of the session that the connection is in
	resumes   bool
	asked     []request // still unanswered, oldest first
	pingsOwed int       // the client's own pings that are unanswered
}

// request is what a reply needs to know of its request.
type request struct {
	network.Meaning
	xid                    int32
	sent                   time.Time
	multi, watches, queues bool
}

func (d *decoder) Next(dir network.Direction, data []byte) (*network.Message, int) {
	body, n := frame(data)
	if n == 0 {
		return nil, 0
	}
	m, r := &network.Message{Data: data[:n]}, reader(body)
	switch greeting := !d.greeted[dir]; {
	case greeting && dir == network.Up:
		m.Meaning = d.greeting(&r)
	case greeting:
		m.Meaning = d.welcome(&r)
	case dir == network.Up:
		m.Meaning = d.request(&r)
	default:
		var wanted bool
		if m.Meaning, wanted = d.answer(&r); !wanted {
			return nil, n
		}
		if m.Name == getData && m.Subject == configNode && m.Result == network.OK {
			m.Data = readdress(body, d.session.addresses())
		}
	}
	d.greeted[dir], m.Session = true, d.number
	return m, n
}

func (d *decoder) greeting(r *reader) network.Meaning {
	r.take(4 + 8 + 4) // the protocol's version, the last zxid seen, the timeout
	d.resumes = r.int64() != 0
	return network.Meaning{Kind: network.Request, Name: connect, Handshake: true, Resumes: d.resumes}
}

func (d *decoder) welcome(r *reader) network.Meaning {
	m := network.Meaning{Kind: network.Reply, Name: connect, Handshake: true, Resumes: d.resumes}
	c := readCredentials(r)
	if c.id == 0 {
		m.Result = sessionExpired
		return m
	}
	d.number = d.session.numberOf(c.id)
	m.Result, m.Lease, m.Detail = network.OK, c.lease, "new session"
	if d.resumes {
		m.Detail = "same session"
	}
	return m
}

// credentials are what a handshake's reply grants. The id is zero if the session has expired.
type credentials struct {
	id       int64
	password []byte
	lease    time.Duration
}

func readCredentials(r *reader) credentials {
	r.int32() // the protocol's version
	return credentials{lease: time.Duration(r.int32()) * time.Millisecond, id: r.int64(), password: r.bytes()}
}

func (d *decoder) request(r *reader) network.Meaning {
	xid, op := r.int32(), r.int32()
	q := operation(op, r)
	if q.Name == multi {
		q = transaction(r)
	}
	q.xid, q.Kind, q.sent = xid, network.Request, time.Now()
	q.Routine = q.Routine || q.Subject == configNode
	if op == opPing {
		d.pingsOwed++
	} else {
		d.asked = append(d.asked, q)
	}
	return q.Meaning
}

// operation reads the body of a request, or of one part of a multi.
func operation(op int32, r *reader) (q request) {
	switch q.Name = nameOf(opNames, op); q.Name {
	case ping:
		q.Routine, q.Ping = true, true
	case create:
		q.Subject = r.string()
		r.bytes()
		for acls := r.int32(); acls > 0 && len(*r) > 0; acls-- {
			r.int32()
			r.bytes()
			r.bytes()
		}
		const ephemeral, ephemeralSequential = 1, 3
		flags := r.int32()
		q.Tentative, q.queues = flags == ephemeral || flags == ephemeralSequential, flags == ephemeralSequential
		if !q.Tentative {
			q.Name = createPersistent
		}
		if op == opCreateTTL {
			r.int64()
		}
	case exists, getData, getChildren:
		q.Subject, q.watches = r.string(), r.bool()
	case setData:
		q.Subject = r.string()
		r.bytes()
		r.int32()
	case deleteNode, check:
		q.Subject, q.Routine = r.string(), q.Name == check
		r.int32()
	}
	return q
}

// transaction names a multi for its first change. One that only checks is a holder's renewal.
func transaction(r *reader) request {
	q := request{Meaning: network.Meaning{Name: multi}}
	for len(*r) > 0 && (q.Name == multi || q.Name == check) {
		op, done, _ := r.int32(), r.bool(), r.int32()
		if done {
			break
		}
		q = operation(op, r)
	}
	q.multi = true
	return q
}

// answer reads a reply or an event. The answers to pings that the harness sent are not wanted.
func (d *decoder) answer(r *reader) (m network.Meaning, wanted bool) {
	xid, zxid, code := r.int32(), r.int64(), r.int32()
	switch xid {
	case xidEvent:
		kind, _, node := r.int32(), r.int32(), r.string()
		return network.Meaning{Kind: network.Event, Name: nameOf(eventNames, kind), Subject: node}, true
	case xidPing:
		wanted = d.pingsOwed > 0
		d.pingsOwed = max(0, d.pingsOwed-1)
		return network.Meaning{Kind: network.Reply, Name: ping, Result: network.OK, Routine: true, Ping: true}, wanted
	}
	d.ledger.show(zxid)
	q := d.answered(xid)
	if q.multi && code == 0 {
		code = transactionError(r)
	}
	m = q.Meaning
	m.Kind, m.Result = network.Reply, nameOf(resultNames, code)
	if !q.sent.IsZero() {
		m.Took = time.Since(q.sent)
	}
	m.Waits = q.watches && (code == 0 || q.Name == exists)
	if code != 0 {
		return m, true
	}
	if q.queues {
		m.Place = zxid
	}
	switch {
	case m.Waits:
		m.Detail = "watching"
	case q.multi:
	case q.Name == create:
		m.Detail = path.Base(r.string())
	case q.Name == getChildren:
		m.Detail = fmt.Sprintf("%d in line", r.int32())
	}
	return m, true
}

func (d *decoder) answered(xid int32) request {
	for i, q := range d.asked {
		if q.xid == xid {
			d.asked = append(d.asked[:i], d.asked[i+1:]...)
			return q
		}
	}
	return request{Meaning: network.Meaning{Name: "unasked"}}
}

// transactionError finds why a multi failed. If one did, every part's result is an error code.
func transactionError(r *reader) int32 {
	const opError = -1
	for len(*r) > 0 {
		if op, done, _ := r.int32(), r.bool(), r.int32(); done || op != opError {
			break
		}
		if code := r.int32(); code != 0 {
			return code
		}
	}
	return 0
}
