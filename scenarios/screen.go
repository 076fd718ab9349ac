package scenarios

import (
	"errors"
	"fmt"

	"github.com/goccy/go-yaml/token"
)

// screen enforces the limits on a file's structure. It works on tokens, because the parser's time
// and memory grow with the square of the nesting and of the number of entries.
func screen(tokens token.Tokens) error {
	var o outline
	for _, t := range tokens {
		if t.Type == token.CommentType {
			continue
		}
		if err := o.add(t); err != nil {
			return at(t.Position.Line, err)
		}
		o.previous = t
	}
	return nil
}

// outline follows the lists and maps that are open at a token.
type outline struct {
	open     []collection
	previous *token.Token
	entries  int  // in the whole file
	ended    bool // a "---" or a "..." has followed an entry
}

type collection struct {
	kind    nodeKind
	column  int // zero between brackets, where indentation means nothing
	entries int
}

func (o *outline) add(t *token.Token) error {
	switch {
	case t.Type == token.DocumentHeaderType || t.Type == token.DocumentEndType:
		o.ended = o.entries > 0
		return nil
	case o.ended:
		return errors.New("a second document starts here; a file holds one scenario")
	}
	switch t.Type {
	case token.AnchorType, token.AliasType, token.MergeKeyType, token.TagType, token.MappingKeyType:
		return fmt.Errorf("anchors, aliases, tags and complex keys are not allowed; "+
			"if %.60q is text, put the value in quotes", t.Value)
	case token.SequenceStartType:
		return o.push(listNode, 0)
	case token.MappingStartType:
		return o.push(mapNode, 0)
	case token.SequenceEndType, token.MappingEndType:
		o.closeWhile(func(c collection) bool { return c.column > 0 })
		o.open = o.open[:max(0, len(o.open)-1)]
	case token.CollectEntryType:
		o.closeWhile(func(c collection) bool { return c.column > 0 })
		if len(o.open) > 0 && t.Next != nil && t.Next.Type != token.SequenceEndType {
			return o.count()
		}
	case token.SequenceEntryType:
		return o.indented(listNode, t.Position.Column)
	case token.MappingValueType:
		if o.previous == nil {
			return nil
		}
		if len(o.previous.Value) > MaxNameLength {
			return fmt.Errorf("a key is longer than %d bytes", MaxNameLength)
		}
		if o.previous.Prev != nil && o.inBraces() && o.previous.Prev.Type != token.MappingValueType {
			return nil // its brace or its comma has counted it
		}
		return o.indented(mapNode, o.previous.Position.Column)
	}
	return nil
}

func (o *outline) inBraces() bool {
	return len(o.open) > 0 && o.top().kind == mapNode && o.top().column == 0
}

// indented takes a "-" or a key, which either continues a collection at its column or opens one.
func (o *outline) indented(kind nodeKind, column int) error {
	column = max(1, column)
	// A list may stand at the column of its own key, and then ends at the next key.
	o.closeWhile(func(c collection) bool {
		return c.column > column || c.column == column && c.kind == listNode && kind == mapNode
	})
	if len(o.open) > 0 && o.top().column == column && o.top().kind == kind {
		return o.count()
	}
	return o.push(kind, column)
}

func (o *outline) top() *collection { return &o.open[len(o.open)-1] }

func (o *outline) closeWhile(over func(collection) bool) {
	for len(o.open) > 0 && over(*o.top()) {
		o.open = o.open[:len(o.open)-1]
	}
}

func (o *outline) push(kind nodeKind, column int) error {
	o.open = append(o.open, collection{kind: kind, column: column})
	if len(o.open) > MaxNesting {
		return fmt.Errorf("lists and maps are nested more than %d deep", MaxNesting)
	}
	return o.count()
}

func (o *outline) count() error {
	c := o.top()
	c.entries++
	o.entries++
	switch {
	case o.entries > MaxEntries:
		return fmt.Errorf("more than %d keys and list items in the file", MaxEntries)
	case c.kind == listNode && c.entries > MaxSteps:
		return fmt.Errorf("more than %d steps, or other items, in one list", MaxSteps)
	case c.kind == mapNode && c.entries > MaxKeys:
		return fmt.Errorf("more than %d keys in one map", MaxKeys)
	}
	return nil
}
