package scenarios

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// node is the part of YAML that scenarios use. A scalar stays as it was typed: its field decides
// what it means, so a client may be called "no" and a name may be "007".
type node struct {
	kind     nodeKind
	line     int    // of its key, if it has one
	key      string // inside a map
	text     string // of a scalar
	children []node
}

// nodeKind is worded for errors.
type nodeKind string

const (
	emptyNode  nodeKind = "nothing"
	scalarNode nodeKind = "a single value"
	listNode   nodeKind = "a list"
	mapNode    nodeKind = "a map of keys and values"
)

// expect refuses a node of another kind. An empty node passes as an empty list or map.
func (n node) expect(kind nodeKind) error {
	switch {
	case n.kind == kind, n.kind == emptyNode && kind != scalarNode:
		return nil
	case n.kind == scalarNode:
		return fmt.Errorf("expected %s, found %.60q", kind, n.text)
	}
	return fmt.Errorf("expected %s, found %s", kind, n.kind)
}

func (n node) get(key string) (node, bool) {
	for _, child := range n.children {
		if strings.EqualFold(child.key, key) {
			return child, true
		}
	}
	return node{}, false
}

// readYAML returns the file's one document.
func readYAML(data []byte) (node, error) {
	text, err := decode(data)
	if err != nil {
		return node{}, err
	}
	tokens := lexer.Tokenize(text)
	if err := screen(tokens); err != nil {
		return node{}, err
	}
	// Duplicates are left to convertMap, which also sees those that differ in letter case.
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return node{}, errorAt(syntax.GetToken().Position.Line, "not valid YAML: %s%s", syntax.GetMessage(), invisibleCause(text))
	}
	if err != nil {
		return node{}, err
	}
	for _, doc := range file.Docs {
		if doc.Body != nil && doc.Body.Type() != ast.DirectiveType {
			return convert(doc.Body)
		}
	}
	return node{}, errors.New("the file is empty")
}

// invisibleCause points at what pasting from a web page leaves behind, and no editor shows.
func invisibleCause(text string) string {
	before, _, found := strings.Cut(text, "\u00a0")
	if !found {
		return ""
	}
	return fmt.Sprintf("; line %d has a no-break space, where YAML needs a plain one", 1+strings.Count(before, "\n"))
}

// decode returns the file as UTF-8 with plain line ends.
func decode(data []byte) (string, error) {
	if len(data) > MaxFileSize {
		return "", fmt.Errorf("the file is larger than %d MB", MaxFileSize>>20)
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if err != nil {
		return "", err
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, " \t")
		switch {
		case !utf8.ValidString(line) || strings.ContainsRune(line, 0):
			return "", errorAt(i+1, "this is not UTF-8 text; save the file as UTF-8")
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
			return "", errorAt(i+1, "this line is indented with a tab; YAML needs spaces")
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n"), nil
}

func convert(from ast.Node) (node, error) {
	n := node{kind: scalarNode, line: from.GetToken().Position.Line}
	switch from := from.(type) {
	case *ast.NullNode:
		n.kind = emptyNode
	case *ast.LiteralNode:
		n.text = strings.TrimRight(from.Value.Value, "\n")
	case ast.ScalarNode:
		n.text = from.GetToken().Value
	case *ast.MappingNode:
		return convertMap(n.line, from.Values...)
	case *ast.MappingValueNode:
		return convertMap(n.line, from)
	case *ast.SequenceNode:
		n.kind = listNode
		for _, value := range from.Values {
			child, err := convert(value)
			if err != nil {
				return n, err
			}
			n.children = append(n.children, child)
		}
	default:
		return n, errorAt(n.line, "a scenario holds only maps, lists and single values")
	}
	return n, nil
}

func convertMap(line int, entries ...*ast.MappingValueNode) (node, error) {
	n := node{kind: mapNode, line: line}
	seen := map[string]int{}
	for _, entry := range entries {
		child, err := convert(entry.Value)
		if err != nil {
			return n, err
		}
		key := entry.Key.GetToken()
		child.key, child.line = key.Value, key.Position.Line
		if first, ok := seen[strings.ToLower(child.key)]; ok {
			return n, errorAt(child.line, "duplicate key %q; the first is on line %d", child.key, first)
		}
		seen[strings.ToLower(child.key)] = child.line
		n.children = append(n.children, child)
	}
	return n, nil
}
