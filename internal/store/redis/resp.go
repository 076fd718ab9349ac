package redis

import (
	"bytes"
	"strconv"
)

// value is a RESP2 or RESP3 value, flattened: all that the harness needs is its words in order.
type value struct {
	kind  byte
	words []string
	null  bool
}

func (v value) word(i int) string {
	if i < len(v.words) {
		return v.words[i]
	}
	return ""
}

// maxCount keeps a malformed length from overflowing. Redis itself takes less.
const maxCount = 1 << 30

// parse reads the value at the start of data, and says how many bytes it took: none if it is
// incomplete. A line that is not RESP is an inline command, as it is to Redis.
func parse(data []byte) (v value, n int) {
	for owed := 1; owed > 0; owed-- {
		line, _, whole := bytes.Cut(data[n:], []byte("\n"))
		if !whole {
			return value{}, 0
		}
		kind, first := data[n], n == 0
		n += len(line) + 1
		text := string(bytes.TrimSuffix(line[min(1, len(line)):], []byte("\r")))
		count, _ := strconv.Atoi(text)
		count = max(-1, min(count, maxCount))
		if v.kind == 0 && kind != '|' {
			v.kind, v.null = kind, kind == '_' || (kind == '$' || kind == '*') && count < 0
		}
		switch kind {
		case '$', '=', '!':
			if count >= 0 {
				if len(data) < n+count+2 {
					return value{}, 0
				}
				v.words, n = append(v.words, string(data[n:n+count])), n+count+2
			}
		case '*', '~', '>':
			owed += max(0, count)
		case '%':
			owed += 2 * max(0, count)
		case '|': // attributes, and then the value that they are about
			owed += 2*max(0, count) + 1
		case '+', '-', ':', ',', '#', '(', '_':
			v.words = append(v.words, text)
		default:
			if first {
				for word := range bytes.FieldsSeq(line) {
					v.words = append(v.words, string(word))
				}
			}
		}
	}
	return v, n
}
