package scenarios

import (
	"fmt"
	"strings"

	"github.com/lockpick/lockpick/internal/spelling"
)

// codec reads and writes one sort of value. What it writes follows a key and its colon.
type codec[V any] struct {
	read  func(*Vocabulary, node) (V, error)
	write func(V) string
}

// field is one key of a map that stands for a T.
type field[T any] struct {
	key   string
	read  func(*Vocabulary, *T, node) error
	write func(T) string // empty when there is nothing to write
}

// bind makes a field from where its value lives in a T and how that value is spelled.
func bind[T, V any](key string, place func(*T) *V, c codec[V]) field[T] {
	return field[T]{
		key: key,
		read: func(v *Vocabulary, into *T, n node) (err error) {
			*place(into), err = c.read(v, n)
			return err
		},
		write: func(from T) string { return c.write(*place(&from)) },
	}
}

// readInto names the innermost key in an error.
func (f field[T]) readInto(v *Vocabulary, into *T, n node) error {
	err := f.read(v, into, n)
	if err == nil || located(err) {
		return err
	}
	return at(n.line, fmt.Errorf("%s: %w", f.key, err))
}

// table is the fields of a T, in the order in which they are written.
type table[T any] []field[T]

func (t table[T]) keys() []string {
	keys := make([]string, len(t))
	for i, f := range t {
		keys[i] = f.key
	}
	return keys
}

func (t table[T]) find(key string) (field[T], bool) {
	for _, f := range t {
		if strings.EqualFold(f.key, key) {
			return f, true
		}
	}
	return field[T]{}, false
}

func (t table[T]) read(v *Vocabulary, into *T, n node) error {
	if err := n.expect(mapNode); err != nil {
		return err
	}
	for _, child := range n.children {
		f, ok := t.find(child.key)
		if !ok {
			_, err := spelling.Find("field", child.key, t.keys())
			return at(child.line, err)
		}
		if err := f.readInto(v, into, child); err != nil {
			return err
		}
	}
	return nil
}

// entry is a key and its value, both as they are written.
type entry struct{ key, value string }

func (e entry) String() string {
	if strings.HasPrefix(e.value, "\n") {
		return e.key + ":" + e.value
	}
	return e.key + ": " + e.value
}

// write returns the fields that differ from their defaults.
func (t table[T]) write(from, defaults T) []entry {
	var entries []entry
	for _, f := range t {
		if value := f.write(from); value != f.write(defaults) {
			entries = append(entries, entry{f.key, value})
		}
	}
	return entries
}

// section is the codec of an optional map with fields of its own.
func section[T any](fields table[T], defaults T, check func(T) error) codec[*T] {
	return codec[*T]{
		read: func(v *Vocabulary, n node) (*T, error) {
			value := defaults
			if err := fields.read(v, &value, n); err != nil {
				return nil, err
			}
			return &value, check(value)
		},
		write: func(value *T) string {
			if value == nil {
				return ""
			}
			return braces(fields.write(*value, defaults))
		},
	}
}

// each is the codec of a list or a map whose children all stand for a V.
func each[V any](kind nodeKind, c codec[V], layout func([]string) string) codec[[]V] {
	return codec[[]V]{
		read: func(v *Vocabulary, n node) ([]V, error) {
			if err := n.expect(kind); err != nil {
				return nil, err
			}
			var values []V
			for _, child := range n.children {
				value, err := c.read(v, child)
				if err != nil {
					return nil, at(child.line, err)
				}
				values = append(values, value)
			}
			return values, nil
		},
		write: func(values []V) string { return layout(mapped(values, c.write)) },
	}
}

func mapped[V any](values []V, write func(V) string) []string {
	written := make([]string, len(values))
	for i, value := range values {
		written[i] = write(value)
	}
	return written
}

// inline lays items out on one line.
func inline(open, end string) func([]string) string {
	return func(items []string) string { return open + strings.Join(items, ", ") + end }
}

// below lays items out on a line each, under their key.
func below(marker string) func([]string) string {
	return func(items []string) string {
		return strings.Join(append([]string{""}, items...), "\n  "+marker)
	}
}

func braces(entries []entry) string { return inline("{", "}")(mapped(entries, entry.String)) }
