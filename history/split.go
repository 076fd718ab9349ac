package history

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// splitter cuts a stream into records, each a map in braces. JSON and EDN agree on brackets and
// strings, so one splitter serves both, and no parser ever sees more than a bounded record.
type splitter struct {
	in     *bufio.Reader
	line   int
	began  int // the line of the latest record, or of whatever stood in its place
	count  int
	closer byte // of the list round the records, if there is one
	closed bool
}

func (s *splitter) listed() bool { return s.closer != 0 }

// place is where a record is. The events of a list are numbered as well, since a whole list is often on one line.
type place struct{ line, event int }

func (p place) String() string {
	if p.event > 0 {
		return fmt.Sprintf("%d: event %d", p.line, p.event)
	}
	return strconv.Itoa(p.line)
}

func (s *splitter) place() place {
	if s.listed() && !s.closed {
		return place{s.began, s.count}
	}
	return place{line: s.began}
}

// next appends a record to text, or returns io.EOF after the last one.
func (s *splitter) next(text []byte) ([]byte, error) {
	s.count++
	if err := s.seek(); err != nil {
		return text, err
	}
	longer, err := s.collect(text)
	if !errors.Is(err, io.EOF) {
		return longer, err
	}
	// A crash can cut only the last line. If more follow, the file is damaged.
	if !s.listed() && bytes.ContainsRune(bytes.TrimSpace(longer[len(text):]), '\n') {
		return text, errors.New("the event is never closed")
	}
	return text, ErrCutShort
}

// seek reads up to and including a record's opening brace.
func (s *splitter) seek() error {
	var inComment, inTag bool
	for {
		s.began = s.line
		b, err := s.read()
		switch {
		case errors.Is(err, io.EOF) && (inTag || s.listed() && !s.closed):
			return ErrCutShort
		case err != nil:
			return err
		case inComment || b == ';':
			inComment = b != '\n'
		case b == ' ' || b == '\t' || b == '\r' || b == '\n' || b == ',':
		case b == 0 && !s.closed && s.onlyZerosLeft():
			return ErrCutShort
		case s.closed:
			return errors.New("there is more after the list of events")
		case b == '{':
			return nil
		case inTag:
		case b == '#' && s.atTag():
			inTag = true
		case b == '[' && s.count == 1 && !s.listed():
			s.closer = ']'
		case b == '(' && s.count == 1 && !s.listed():
			s.closer = ')'
		case s.listed() && b == s.closer:
			s.closed = true
		default:
			return fmt.Errorf("found %q where an event in JSON or EDN should begin", b)
		}
	}
}

// atTag reports whether a name follows, as in #jepsen.history.Op{...}.
func (s *splitter) atTag() bool {
	next, err := s.in.Peek(1)
	return err != nil || 'a' <= next[0]|0x20 && next[0]|0x20 <= 'z'
}

// onlyZerosLeft reports whether the rest is what a file system leaves of writes that a crash cut off.
func (s *splitter) onlyZerosLeft() bool {
	for n := 0; n < MaxEventSize; n++ {
		if b, err := s.in.ReadByte(); err != nil || b != 0 {
			return errors.Is(err, io.EOF)
		}
	}
	return false
}

// notable are the bytes that collect acts on.
var notable = [256]bool{'\n': true, '\\': true, '"': true, ';': true, '{': true, '}': true, '[': true, ']': true, '(': true, ')': true}

// collect appends a record whose opening brace has been read.
func (s *splitter) collect(text []byte) ([]byte, error) {
	start := len(text)
	text = append(text, '{')
	var inString, inComment, escaped bool
	for depth := 1; depth > 0; {
		if _, err := s.in.Peek(1); err != nil {
			return text, err
		}
		chunk, _ := s.in.Peek(s.in.Buffered())
		n := 0
		for ; n < len(chunk) && depth > 0; n++ {
			b := chunk[n]
			if !notable[b] {
				escaped = false
				continue
			}
			if b == '\n' {
				s.line++
			}
			switch {
			case inComment:
				inComment = b != '\n'
			case escaped:
				escaped = false
			case b == '\\':
				escaped = true
			case b == '"':
				inString = !inString
			case inString:
			case b == ';':
				inComment = true
			case b == '}' || b == ']' || b == ')':
				depth--
			case b == '{' || b == '[' || b == '(':
				if depth++; depth > MaxNesting {
					return text, fmt.Errorf("the event nests deeper than the limit of %d", MaxNesting)
				}
			}
		}
		text = append(text, chunk[:n]...)
		if _, _ = s.in.Discard(n); len(text)-start > MaxEventSize {
			return text, fmt.Errorf("the event does not end within the limit of %d bytes", MaxEventSize)
		}
	}
	return text, nil
}

func (s *splitter) read() (byte, error) {
	b, err := s.in.ReadByte()
	if b == '\n' {
		s.line++
	}
	return b, err
}
