package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
)

// noProcess stands in a record until its process is read, because 0 is a client.
const noProcess Process = math.MinInt32

// record is an event as files have it, with the liberties that Jepsen takes.
type record struct {
	Event
	F     phrase `json:"f"`
	Key   phrase `json:"key"`
	Error phrase `json:"error"`

	// Jepsen's own keys, which say nothing about a lock.
	Index     json.RawMessage `json:"index"`
	Node      json.RawMessage `json:"node"`
	Exception json.RawMessage `json:"exception"`
}

// phrase is a string, or the text of any other JSON value.
type phrase string

func (p *phrase) UnmarshalJSON(data []byte) error {
	switch {
	case data[0] != '"' && string(data) != "null":
		*p = phrase(data)
	case data[0] == '"' && bytes.IndexByte(data, '\\') < 0:
		*p = phrase(data[1 : len(data)-1])
	default:
		return json.Unmarshal(data, (*string)(p))
	}
	return nil
}

// decoder turns records into events. It keeps one json.Decoder for them all, since only a Decoder
// can refuse unknown fields and a new one for each line is slow.
type decoder struct {
	source *bytes.Reader
	json   *json.Decoder
	record record
}

func newDecoder() *decoder {
	d := &decoder{source: bytes.NewReader(nil)}
	d.json = json.NewDecoder(d.source)
	d.json.DisallowUnknownFields()
	return d
}

func (d *decoder) decode(text []byte, listed bool) (Event, error) {
	text, err := fromJepsen(text, listed)
	if err != nil {
		return Event{}, err
	}
	d.source.Reset(text)
	d.record = record{Event: Event{Process: noProcess}}
	err = d.json.Decode(&d.record)

	e := d.record.Event
	e.F, e.Key, e.Error = string(d.record.F), string(d.record.Key), string(d.record.Error)
	// A newer format has fields that we lack, so its version is the more useful complaint.
	if newer := e.Header.checkVersion(); newer != nil {
		return e, newer
	}
	if err != nil {
		return e, explain(err)
	}
	if e.Process == noProcess {
		return e, errors.New(`the event has no "process"`)
	}
	lowerNames(&e)
	return e, e.Validate()
}

// explain rewords an error of encoding/json without Go's names for things.
func explain(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q cannot be this %s", strings.TrimPrefix(wrong.Field, "Event."), wrong.Value)
	}
	return errors.New(strings.TrimPrefix(err.Error(), "json: "))
}

// lowerNames folds the format's own words. A key is the user's data, and keeps its case.
func lowerNames(e *Event) {
	lower(&e.Type)
	lower(&e.F)
	lower(&e.Mode)
	if h := e.Header; h != nil {
		lower(&h.Kind)
		for i := range h.Promises {
			lower(&h.Promises[i])
		}
		for i := range h.Suspected {
			lower(&h.Suspected[i])
		}
	}
}

func lower[S ~string](s *S) { *s = S(strings.ToLower(string(*s))) }
