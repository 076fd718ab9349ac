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
	record []byte
}

func (s *splitter) listed() bool { return s.closer != 0 }

// where numbers the events of a list as well, since a whole list is often on one line.
func (s *splitter) where() string {
	if s.listed() && !s.closed {
		return fmt.Sprintf("%d: event %d", s.began, s.count)
	}
	return strconv.Itoa(s.began)
}

// next returns a record, which is valid until the next call, or io.EOF after the last one.
func (s *splitter) next() ([]byte, error) {
	s.count++
	if err := s.seek(); err != nil {
		return nil, err
	}
	err := s.collect()
	if !errors.Is(err, io.EOF) {
		return s.record, err
	}
	// A crash can cut only the last line. If more follow, the file is damaged.
	if !s.listed() && bytes.ContainsRune(bytes.TrimSpace(s.record), '\n') {
		return nil, errors.New("the event is never closed")
	}
	return nil, ErrCutShort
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

// collect reads the rest of a record.
func (s *splitter) collect() error {
	s.record = append(s.record[:0], '{')
	var inString, inComment, escaped bool
	for depth := 1; depth > 0; {
		b, err := s.read()
		if err != nil {
			return err
		}
		if len(s.record) == MaxEventSize {
			return fmt.Errorf("the event does not end within the limit of %d bytes", MaxEventSize)
		}
		s.record = append(s.record, b)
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
				return fmt.Errorf("the event nests deeper than the limit of %d", MaxNesting)
			}
		}
	}
	return nil
}

func (s *splitter) read() (byte, error) {
	b, err := s.in.ReadByte()
	if b == '\n' {
		s.line++
	}
	return b, err
}
