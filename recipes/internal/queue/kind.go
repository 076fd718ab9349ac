// Package queue is the line of ephemeral sequential nodes that the ZooKeeper recipes wait in.
//
// A Ticket is one node in one session, and its methods are the steps of the protocol. A Claim runs
// those steps in the background, from joining to leaving, across sessions. An Owner counts nested
// acquires on top of its claim. A recipe that differs in one step replaces that one in Steps.
package queue

import (
	"crypto/rand"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Kind is a sort of node: how it is named, and whom it waits for. The names are Curator's, so that
// its clients and ours can share a path.
type Kind struct {
	Marker string   // comes just before the sequence number
	Rivals []string // the markers of the earlier nodes that it waits for
}

const (
	lockMarker    = "lock-"
	latchMarker   = "latch-"
	readMarker    = "__READ__"
	writeMarker   = "__WRIT__"
	permitMarker  = "permit-"
	receiptMarker = "receipt-"

	sequenceDigits = 10
)

// The kinds of node.
var (
	Lock  = Kind{lockMarker, []string{lockMarker}}
	Latch = Kind{latchMarker, []string{latchMarker}}
	Read  = Kind{readMarker, []string{writeMarker}}
	Write = Kind{writeMarker, []string{writeMarker, readMarker}}

	// Curator has no counterpart of these.
	Permit  = Kind{permitMarker, []string{permitMarker}}
	Receipt = Kind{receiptMarker, []string{receiptMarker}}
)

func (k Kind) shared() bool { return !slices.Contains(k.Rivals, k.Marker) }

// Rival returns the sequence number of a child that this kind would wait for.
//
// The server's counter is a signed 32-bit number, and from its maximum on it no longer gives the
// order of arrival. Such a number is no place in line: whoever has it came after everyone who has a
// good one.
func (k Kind) Rival(child string) (sequence int64, ok bool) {
	return parse(child, k.Rivals...)
}

// Ahead returns the nearest rival before the given place, or "" if there is none.
func (k Kind) Ahead(children []string, place int64) string {
	nearest, ahead := int64(-1), ""
	for _, child := range children {
		if sequence, ok := k.Rival(child); ok && nearest < sequence && sequence < place {
			nearest, ahead = sequence, child
		}
	}
	return ahead
}

func parse(child string, markers ...string) (sequence int64, ok bool) {
	cut := len(child) - sequenceDigits
	if cut < 0 {
		return 0, false
	}
	for _, digit := range []byte(child[cut:]) {
		if digit < '0' || digit > '9' {
			return 0, false
		}
		sequence = sequence*10 + int64(digit-'0')
	}
	marked := slices.ContainsFunc(markers, func(m string) bool { return strings.HasSuffix(child[:cut], m) })
	return sequence, marked && sequence < math.MaxInt32
}

// newID returns a name prefix that no other ticket has, in the form that Curator calls protected.
func newID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // never fails
	return fmt.Sprintf("_c_%x-%x-%x-%x-%x-", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// digits returns the sequence number in a name that has one. Being padded, it sorts as text.
func digits(child string) string { return child[len(child)-sequenceDigits:] }
