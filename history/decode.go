package history

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/lockpick/lockpick/internal/spelling"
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
	Index     ignored `json:"index"`
	Node      ignored `json:"node"`
	Exception ignored `json:"exception"`
}

// fields are the keys that a record may have.
var fields = func() (names []string) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[record]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return names
}()

// foreignRecord may have any other keys that a Jepsen test has added.
type foreignRecord struct {
	record
	Others map[string]ignored `json:",embed"`
}

type ignored struct{}

func (*ignored) UnmarshalJSONFrom(d *jsontext.Decoder) error { return d.SkipValue() }

// phrase is a string, or the text of any other JSON value.
type phrase string

func (p *phrase) UnmarshalJSON(data []byte) error {
	switch {
	case data[0] != '"' && string(data) != "null":
		*p = phrase(data)
	case data[0] == '"' && bytes.IndexByte(data, '\\') < 0:
		*p = phrase(data[1 : len(data)-1])
	default:
		return json.Unmarshal(data, (*string)(p), lenient)
	}
	return nil
}

var (
	lenient = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsonv1.FormatDurationAsNano(true),
		jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	strict = json.JoinOptions(lenient, json.RejectUnknownMembers(true))
)

// decode reads one record into r. Those of EDN, and of elle-cli's array, are Jepsen's.
func decode(text []byte, listed bool, r *foreignRecord) (err error) {
	*r = foreignRecord{record: record{Event: Event{Process: noProcess}}}
	switch first := bytes.TrimLeft(text[1:], " \t\r\n")[0]; {
	case first != '"' && first != '}':
		if text, err = fromEDN(text); err != nil {
			return err
		}
		fallthrough
	case listed:
		err = json.Unmarshal(text, r, strict) // Others takes what would be unknown, but not in a header.
	default:
		err = json.Unmarshal(text, &r.record, strict)
	}
	e := &r.Event
	e.F, e.Key, e.Error = string(r.F), string(r.Key), string(r.Error)
	lowerNames(e)
	if err != nil {
		// A newer format has fields that we lack, so its version is the more useful complaint.
		var versioned struct{ Header struct{ Version int } }
		_ = json.Unmarshal(text, &versioned, lenient)
		return cmp.Or((&Header{Version: versioned.Header.Version}).checkVersion(), explain(err))
	}
	if len(r.Others) > 0 {
		// One that is a slip away from ours is refused: to ignore "kye" would merge all locks into one.
		for _, key := range slices.Sorted(maps.Keys(r.Others)) {
			if meant, slip := spelling.Slip(key, fields); slip {
				return fmt.Errorf("unknown field %q: is it %q?", key, meant)
			}
		}
	}
	if e.Process == noProcess {
		return errors.New(`the event has no "process"`)
	}
	return e.Validate()
}

var kindNames = map[jsontext.Kind]string{'"': "string", '0': "number", 't': "bool", 'f': "bool", '[': "array", '{': "object"}

// explain rewords an error of the JSON library without Go's names for things.
func explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return syntax.Err
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(wrong.Err, json.ErrUnknownName):
		return fmt.Errorf("unknown field %.60q", wrong.JSONPointer.LastToken())
	case wrong.GoType == reflect.TypeFor[Process]() || wrong.GoType == reflect.TypeFor[*Process]():
		return wrong.Err
	case wrong.JSONKind == '0' && wrong.Err != nil:
		return fmt.Errorf("%q is %.30s, but must be a whole number that fits 64 bits", wrong.JSONPointer.LastToken(), wrong.JSONValue)
	}
	return fmt.Errorf("%q cannot be this %s", strings.ReplaceAll(strings.TrimPrefix(string(wrong.JSONPointer), "/"), "/", "."), kindNames[wrong.JSONKind])
}

// lowerNames folds the format's own words. A key is the user's data, and keeps its case.
func lowerNames(e *Event) {
	lower(&e.Type)
	lower(&e.F)
	lower(&e.Mode)
	lower(&e.Effect)
	if h := e.Header; h != nil {
		lower(&h.Kind)
		for i := range h.Promises {
			lower(&h.Promises[i])
		}
		for i := range h.Lacks {
			lower(&h.Lacks[i])
		}
		for i := range h.Suspected {
			lower(&h.Suspected[i])
		}
	}
}

func lower[S ~string](s *S) { *s = S(strings.ToLower(string(*s))) }
