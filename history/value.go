package history

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
)

// Process is a client's number, from 0, or one of the two processes that are not clients.
type Process int

// The processes that are not clients.
const (
	Nemesis Process = -1
	Runner  Process = -2
)

// MarshalJSON writes a client as its number and the others by name.
func (p Process) MarshalJSON() ([]byte, error) {
	switch p {
	case Nemesis:
		return []byte(`"nemesis"`), nil
	case Runner:
		return []byte(`"runner"`), nil
	}
	return strconv.AppendInt(nil, int64(p), 10), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (p *Process) UnmarshalJSON(data []byte) error {
	switch {
	case bytes.EqualFold(data, []byte(`"nemesis"`)):
		*p = Nemesis
	case bytes.EqualFold(data, []byte(`"runner"`)):
		*p = Runner
	default:
		n, err := strconv.Atoi(string(data))
		if err != nil || n < 0 {
			return fmt.Errorf(`process is %s, but must be a client's number or "nemesis"`, data)
		}
		*p = Process(n)
	}
	return nil
}

// Name is what stories call a client.
func (h *Header) Name(p Process) string {
	if h != nil && p >= 0 && int(p) < len(h.Clients) {
		return h.Clients[p]
	}
	return "c" + strconv.Itoa(int(p))
}

// Value is an event's value, as JSON text. Its meaning depends on the event.
type Value string

// The answers to a check.
const (
	True  Value = "true"
	False Value = "false"
)

// Bool is the Value of b.
func Bool(b bool) Value { return Value(strconv.FormatBool(b)) }

// Int is the Value of n.
func Int(n int64) Value { return Value(strconv.FormatInt(n, 10)) }

// Int returns the whole number that v holds, if it is one.
func (v Value) Int() (int64, bool) {
	n, err := strconv.ParseInt(string(v), 10, 64)
	return n, err == nil
}

// MarshalJSON writes the text as it is.
func (v Value) MarshalJSON() ([]byte, error) { return json.RawMessage(v), nil }

// UnmarshalJSON keeps the text as it is, and takes null for no value.
func (v *Value) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*v = Value(data)
	}
	return nil
}
