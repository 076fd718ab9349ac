package zookeeper

import (
	"fmt"
	"path"
	"time"

	"github.com/lockpick/lockpick/internal/network"
)

// decoder is the codec of a client's connection.
type decoder struct {
	session *session
	ledger  *ledger
	conn    *network.Conn
	greeted [2]bool // the handshake has passed in this direction
	id      int64   // of the session that the connection is in, or has asked for
	number  int     // of that session
	resumes bool
	asked   []request   // still unanswered, oldest first
	pings   []time.Time // when each of the client's own unanswered pings was sent

	persistent persistentWatches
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
		m.Meaning = d.request(m, &r)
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
	d.id = r.int64()
	d.resumes = d.id != 0
	d.session.tell((*watch).dropUnanswerable)
	return network.Meaning{Kind: network.Request, Name: connect, Handshake: true, Resumes: d.resumes}
}

func (d *decoder) welcome(r *reader) network.Meaning {
	m := network.Meaning{Kind: network.Reply, Name: connect, Handshake: true, Resumes: d.resumes}
	c := readCredentials(r)
	if c.id == 0 {
		d.session.tell(func(w *watch) { w.expired(d.id) })
		m.Result = sessionExpired
		return m
	}
	d.id, d.number = c.id, d.session.numberOf(c.id)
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

func (d *decoder) request(m *network.Message, r *reader) network.Meaning {
	q := readRequest(r)
	if q.Ping {
		d.pings = append(d.pings, q.Sent)
		return q.Meaning
	}
	if edits := q.edits(); len(edits) > 0 || q.Name == closeSession && d.id != 0 {
		q.write = &write{message: m, by: d.session.link, conn: d.conn, sent: q.Sent, edits: edits, multi: q.multi}
		if q.Name == closeSession {
			q.write.closes = d.id
		}
		d.session.tell(func(w *watch) { w.asked(q.write) })
	}
	d.asked = append(d.asked, q)
	return q.Meaning
}

// answer reads a reply or an event. The answers to pings that the harness sent are not wanted.
func (d *decoder) answer(r *reader) (m network.Meaning, wanted bool) {
	xid, zxid, code := r.int32(), r.int64(), r.int32()
	switch xid {
	case xidEvent:
		kind, _, node := r.int32(), r.int32(), r.string()
		return network.Meaning{Kind: network.Event, Name: nameOf(eventNames, kind), Subject: node}, true
	case xidPing:
		return d.pong()
	}
	d.ledger.show(zxid)
	q := d.answered(xid)
	if q.multi && code == 0 {
		code = transactionError(r)
	}
	m = q.Meaning
	m.Kind, m.Result = network.Reply, nameOf(resultNames, code)
	if !q.Sent.IsZero() {
		m.Took = time.Since(q.Sent)
	}
	if q.write != nil {
		d.report(q, outcome{result: m.Result, zxid: zxid, session: d.id}, *r)
	}
	watching := q.watches || q.reads && d.persistent.cover(q.Subject)
	m.Waits = watching && (code == 0 || q.Name == exists)
	if code != 0 {
		return m, true
	}
	d.persistent = d.persistent.after(q)
	if q.queues {
		m.Place = zxid
	}
	switch {
	case q.watches:
		m.Detail = "watching"
	case q.multi:
	case q.Name == create:
		m.Detail = path.Base(r.string())
	case q.Name == getChildren:
		m.Detail = fmt.Sprintf("%d in line", r.int32())
	}
	return m, true
}

// pong pairs the reply to a ping with the client's oldest. With none, the ping was the harness's.
func (d *decoder) pong() (m network.Meaning, wanted bool) {
	if len(d.pings) == 0 {
		return m, false
	}
	m = network.Meaning{Kind: network.Reply, Name: ping, Result: network.OK, Routine: true, Ping: true, Took: time.Since(d.pings[0])}
	d.pings = d.pings[1:]
	return m, true
}

// report tells the witness how a write has ended.
func (d *decoder) report(q request, reply outcome, body reader) {
	switch {
	case reply.result != network.OK:
	case q.multi:
		reply.created = createdPaths(&body)
	case q.Name == create || q.Name == createPersistent:
		reply.created = []string{body.string()}
	}
	d.session.tell(func(w *watch) { w.answered(q.write, reply) })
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
