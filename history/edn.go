package history

import (
	"encoding/json"
	"fmt"

	"olympos.io/encoding/edn"
)

// fromEDN rewrites a record as JSON, so that one decoder serves both.
func fromEDN(text []byte) ([]byte, error) {
	var value any
	if err := edn.Unmarshal(text, &value); err != nil {
		return nil, fmt.Errorf("the event is neither JSON nor EDN: %w", err)
	}
	return json.Marshal(plain(value))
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
