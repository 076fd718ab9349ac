package history

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on one event. A history may be of any length.
const (
	MaxEventSize = 1 << 20 // bytes
	MaxNesting   = 64      // brackets within brackets
)

const bufferSize = 32 << 10

// ErrCutShort is what Scan wraps when the input stops in the middle of an event or a list, as it
// does when its writer crashes. Every whole event before that point has been delivered.
var ErrCutShort = errors.New("the history is cut short")

// Scan calls each for every event in r, in order, holding only one in memory. It reads JSON lines,
// Jepsen's EDN and elle-cli's JSON array, and tells them apart by their content. It stops at the
// first error, its own or one from each, and puts name and the line in front of it.
func Scan(name string, r io.Reader, each func(Event) error) error {
	text := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	records := splitter{in: bufio.NewReaderSize(text, bufferSize), line: 1}
	events := newDecoder()
	for {
		record, err := records.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		var e Event
		if err == nil {
			e, err = events.decode(record, records.listed())
		}
		if err == nil {
			err = each(e)
		}
		if err != nil {
			return fmt.Errorf("%s:%s: %w", name, records.where(), err)
		}
	}
}
