package counter

import (
	"encoding/binary"
	"fmt"
)

const (
	wordSize = 8
	// remembered is how many adds a node names. A client that has missed more cannot find its own.
	remembered = 32
)

// state is the counter's node at one version. Its data is the value and then the ids of the latest
// adds, newest first, each a big-endian word. Empty data is zero.
type state struct {
	value   int64
	adds    []byte
	version int32
}

func decode(data []byte, version int32) (state, error) {
	switch {
	case len(data) == 0:
		return state{version: version}, nil
	case len(data)%wordSize != 0:
		return state{}, fmt.Errorf("zk: a node of %d bytes is not a counter", len(data))
	default:
		return state{int64(binary.BigEndian.Uint64(data)), data[wordSize:], version}, nil
	}
}

// next returns the data that an add leaves.
func (s state) next(delta int64, id uint64) []byte {
	data := binary.BigEndian.AppendUint64(nil, uint64(s.value+delta))
	data = binary.BigEndian.AppendUint64(data, id)
	return append(data, s.adds[:min(len(s.adds), (remembered-1)*wordSize)]...)
}

// successor returns the id of the add that replaced an earlier version, if the node still names it.
func (s state) successor(version int32) (id uint64, ok bool) {
	age := int(s.version - version - 1) // right even if the version has wrapped around
	if age < 0 || age >= len(s.adds)/wordSize {
		return 0, false
	}
	return binary.BigEndian.Uint64(s.adds[age*wordSize:]), true
}
