package zookeeper

import "encoding/binary"

// frame returns the body of the length-prefixed frame at the start of data, and the frame's size,
// which is zero if it is incomplete.
func frame(data []byte) (body []byte, n int) {
	if len(data) < 4 {
		return nil, 0
	}
	size := int64(binary.BigEndian.Uint32(data)) + 4
	if int64(len(data)) < size {
		return nil, 0
	}
	return data[4:size], int(size)
}

// framed encodes fixed-size values and byte strings as one frame.
func framed(fields ...any) []byte {
	data := make([]byte, 4)
	for _, field := range fields {
		if bytes, ok := field.([]byte); ok {
			data = binary.BigEndian.AppendUint32(data, uint32(len(bytes)))
		}
		data, _ = binary.Append(data, binary.BigEndian, field) // Every caller's fields have a fixed size.
	}
	binary.BigEndian.PutUint32(data, uint32(len(data)-4))
	return data
}

// reader reads ZooKeeper's record encoding. Past the end it yields zeros, so that a malformed
// message is passed on with a poor description instead of stopping the run.
type reader []byte

func (r *reader) take(n int) []byte {
	if n < 0 || n > len(*r) {
		*r = nil
		return nil
	}
	taken := (*r)[:n]
	*r = (*r)[n:]
	return taken
}

func (r *reader) int32() int32 {
	if b := r.take(4); b != nil {
		return int32(binary.BigEndian.Uint32(b))
	}
	return 0
}

func (r *reader) int64() int64 { return int64(r.int32())<<32 | int64(uint32(r.int32())) }

func (r *reader) bool() bool {
	b := r.take(1)
	return b != nil && b[0] != 0
}

// bytes reads a byte string, whose length is -1 if it is null.
func (r *reader) bytes() []byte { return r.take(max(0, int(r.int32()))) }

func (r *reader) string() string { return string(r.bytes()) }

func (r *reader) strings() (list []string) {
	for n := r.int32(); n > 0 && len(*r) > 0; n-- {
		list = append(list, r.string())
	}
	return list
}
