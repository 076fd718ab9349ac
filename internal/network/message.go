package network

import (
	"strings"
	"time"
)

// Direction is the way that a message travels.
type Direction int

// The directions.
const (
	Up   Direction = iota // from the side that dialled
	Down                  // to it
)

// The kinds of message.
const (
	Request = "request"
	Reply   = "reply"
	Event   = "event"
)

// Message is a whole message of a protocol, or the end of a stream, which can be held like one.
type Message struct {
	Meaning
	Data []byte
	EOF  bool
	Dir  Direction
	Conn *Conn

	arrived time.Time
	met     bool // the interceptors have seen it
}

// Meaning is what a Codec makes of a message, in terms that fit any store.
type Meaning struct {
	Kind    string // Request, Reply or Event; empty if the stream is not decoded
	Name    string // a reply has its request's
	Subject string // the node or key
	Result  string // of a reply: OK, or the error's name
	Detail  string // of a reply: what came back, for people

	Routine   bool // it only keeps a session or a hold alive
	Ping      bool // it is no place for a search to put a fault
	Handshake bool // it opens or resumes a session
	Resumes   bool // the handshake asks for an earlier session
	Tentative bool // named alone in a scenario, it counts only if it succeeds
	Waits     bool // after this reply, or until this request's, the client waits for someone else
	Polls     bool // the client has had the same reply twice in this call, with no event between
	Check     bool // it belongs to a check of the harness's asking, and so is no place for a fault

	Place   int64         // the place in a queue that this reply gives
	Session int           // which of the client's sessions it belongs to, from 1
	Sent    time.Time     // when the request left the client; a reply has its request's
	Took    time.Duration // from its request, for a reply that a server gives without waiting for anything
	Lease   time.Duration // the lease that this reply grants
}

// OK is the Result of a request that succeeded.
const OK = "ok"

// String tells the message as a story does.
func (m Meaning) String() string {
	text := strings.TrimSpace(m.Name + " " + m.Subject)
	switch {
	case m.Kind == Event:
		return "is told: " + text
	case m.Kind == Reply && m.Detail != "":
		return text + " -> " + m.Detail
	case m.Kind == Reply:
		return text + " -> " + m.Result
	}
	return text
}

// Codec finds the messages of one connection. Its calls never overlap.
type Codec interface {
	// Next decodes the message at the start of data and says how many bytes it took: none if the
	// message is incomplete. The message's Data may be a rewrite; a nil message is swallowed.
	Next(dir Direction, data []byte) (m *Message, n int)
}

// Raw is the Codec that passes bytes on as they come.
type Raw struct{}

// Next takes all of data.
func (Raw) Next(_ Direction, data []byte) (*Message, int) { return &Message{Data: data}, len(data) }
