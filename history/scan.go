package history

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on one event. A history may be of any length.
const (
	MaxEventSize = 1 << 20 // bytes
	MaxNesting   = 64      // brackets within brackets
)

const (
	bufferSize   = 32 << 10
	batchBytes   = 256 << 10
	batchEvents  = 1024
	mostDecoders = 4
)

// ErrCutShort is what Scan wraps when the input stops in the middle of an event or a list, as it
// does when its writer crashes. Every whole event before that point has been delivered.
var ErrCutShort = errors.New("the history is cut short")

// Scan calls each for every event in r, in order, holding only a few thousand in memory. It reads JSON
// lines, Jepsen's EDN and elle-cli's JSON array, and tells them apart by their content. It stops at
// the first error, its own or one from each, and puts name and the line in front of it.
func Scan(name string, r io.Reader, each func(Event) error) error {
	text := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	records := splitter{in: bufio.NewReaderSize(text, bufferSize), line: 1}
	// Decoding is most of the work, so other cores decode the next batches while one is delivered.
	var ahead []*batch
	more := true
	readAhead := func(b *batch) {
		if more {
			more, ahead = b.fill(&records), append(ahead, b)
			b.decoding.Go(b.decode)
		}
	}
	for range 2 * min(runtime.GOMAXPROCS(0), mostDecoders) {
		readAhead(new(batch))
	}
	for ; len(ahead) > 0; ahead = ahead[1:] {
		if err := ahead[0].deliver(each); err != nil {
			return fmt.Errorf("%s:%w", name, err)
		}
		readAhead(ahead[0])
	}
	return nil
}

// batch is some records, and then their events.
type batch struct {
	text     []byte
	items    []item
	decoding sync.WaitGroup
}

type item struct {
	place
	end    int // of its record in the text
	record foreignRecord
	err    error
}

// fill reports whether more records may follow.
func (b *batch) fill(records *splitter) bool {
	b.text, b.items = b.text[:0], b.items[:0]
	for len(b.text) < batchBytes && len(b.items) < batchEvents {
		var err error
		if b.text, err = records.next(b.text); errors.Is(err, io.EOF) {
			return false
		}
		if b.items = append(b.items, item{place: records.place(), end: len(b.text), err: err}); err != nil {
			return false
		}
	}
	return true
}

func (b *batch) decode() {
	start := 0
	for i := range b.items {
		it := &b.items[i]
		if it.err == nil {
			it.err = decode(b.text[start:it.end], it.event > 0, &it.record)
		}
		start = it.end
	}
}

func (b *batch) deliver(each func(Event) error) error {
	b.decoding.Wait()
	for i := range b.items {
		it := &b.items[i]
		if it.err == nil {
			it.err = each(it.record.Event)
		}
		if it.err != nil {
			return fmt.Errorf("%s: %w", it.place, it.err)
		}
	}
	return nil
}
