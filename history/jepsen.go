package history

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"olympos.io/encoding/edn"
)

// fields are the keys that a record may have.
var fields = func() (names []string) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[record]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return names
}()

// fromJepsen rewrites a record of EDN, or of elle-cli's array, as one of our JSON lines, so that
// one decoder serves all three. Our own lines pass through untouched.
func fromJepsen(text []byte, listed bool) ([]byte, error) {
	first := bytes.TrimLeft(text[1:], " \t\r\n")[0]
	switch {
	case first != '"' && first != '}':
		var value any
		if err := edn.Unmarshal(text, &value); err != nil {
			return nil, fmt.Errorf("the event is neither JSON nor EDN: %w", err)
		}
		event, _ := plain(value).(map[string]any)
		return keepKnown(event)
	case listed:
		var event map[string]json.RawMessage
		if err := json.Unmarshal(text, &event); err != nil {
			return nil, explain(err)
		}
		return keepKnown(event)
	}
	return text, nil
}

// keepKnown drops the keys that a Jepsen test is free to add. One that is a slip away from ours is
// refused instead: to ignore "kye" would merge all locks into one.
func keepKnown[V any](event map[string]V) ([]byte, error) {
	for _, key := range slices.Sorted(maps.Keys(event)) {
		name := strings.ToLower(key)
		if slices.Contains(fields, name) {
			continue
		}
		if meant := misspelt(name, fields); meant != "" {
			return nil, fmt.Errorf("unknown field %q: is it %q?", key, meant)
		}
		delete(event, key)
	}
	return json.Marshal(event)
}

// plain turns a value of EDN into one that JSON can hold.
func plain(value any) any {
	switch v := value.(type) {
	case nil, bool, string, int64, float64:
		return v
	case edn.Keyword:
		return string(v)
	case edn.Tag:
		return plain(v.Value)
	case *any: // how the library keeps a collection that is a map's key
		return plain(*v)
	case []any:
		for i := range v {
			v[i] = plain(v[i])
		}
		return v
	case map[any]any:
		return plainMap(v)
	case map[any]bool: // a set
		return plainMap(v)
	}
	return fmt.Sprint(value)
}

func plainMap[V any](m map[any]V) map[string]any {
	result := make(map[string]any, len(m))
	for key, value := range m {
		result[fmt.Sprint(plain(key))] = plain(value)
	}
	return result
}
