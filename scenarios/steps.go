package scenarios

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lockpick/lockpick/internal/spelling"
	"github.com/lockpick/lockpick/recipes"
)

// try is how a file says an acquire with a timeout of zero.
const try = "try"

// plainStep describes a step that is not a fault.
type plainStep struct {
	keys    []string // the first is needed, and is the one that shorthand gives
	implied string   // the first key's value, if it may be left out
	calls   bool     // it is a client's call on the recipe
	takes   bool     // the call is one that a script can be built on
}

var plainSteps = map[string]plainStep{
	Acquire: {keys: []string{"client", "mode", "timeout"}, calls: true, takes: true},
	try:     {keys: []string{"client", "mode"}, calls: true, takes: true},
	Release: {keys: []string{"client", "mode"}, calls: true},
	Await:   {keys: []string{"client"}},
	Sleep:   {keys: []string{"for"}},
	Heal:    {keys: []string{"fault"}, implied: All},

	Add:        {keys: []string{"client"}, calls: true, takes: true},
	Get:        {keys: []string{"client"}, calls: true},
	Register:   {keys: []string{"client"}, calls: true, takes: true},
	Unregister: {keys: []string{"client"}, calls: true},
	List:       {keys: []string{"client"}, calls: true},

	Lookup: {keys: []string{"client", "stall"}, calls: true, takes: true},
	Update: {keys: []string{"client", "cache", "stall"}, calls: true, takes: true},
	Resume: {keys: []string{"client"}},
}

// IsFault reports whether the step sets a fault.
func (s Step) IsFault() bool {
	_, plain := plainSteps[s.Do]
	return !plain
}

// stepFields is every field of a step, for both loading and writing, and the faults that take it.
var stepFields = []struct {
	field[Step]
	fits func(Shape) bool
}{
	{bind("server", func(s *Step) *string { return &s.Server }, participant), func(f Shape) bool { return f.Server }},
	{bind("client", func(s *Step) *string { return &s.Client }, participant), everyFault},
	{bind("mode", func(s *Step) *recipes.Mode { return &s.Mode }, zeroFor(recipes.Write, oneOf(recipes.Write, recipes.Read))), noFault},
	{bind("timeout", func(s *Step) **Span { return &s.Timeout }, optional(span(anyLength))), noFault},
	{bind("cache", func(s *Step) *bool { return &s.Refresh }, either("invalidate", "refresh")), noFault},
	{bind("stall", func(s *Step) *bool { return &s.Stall }, boolean), noFault},
	{bind("fault", func(s *Step) *string { return &s.Healing }, healable), noFault},
	{message("request"), everyFault},
	{message("reply"), everyFault},
	{message("event"), everyFault},
	{bind("nth", func(s *Step) *int { return &s.point().Nth }, zeroFor(1, whole(1, math.MaxInt32))), everyFault},
	{bind("result", func(s *Step) *string { return &s.point().Result }, result), everyFault},
	{bind("when", func(s *Step) *bool { return &s.point().After }, either("before", "after")), everyFault},
	{bind("direction", func(s *Step) *string { return &s.Direction }, oneOf(In, Out)), func(f Shape) bool { return f.Direction }},
	{bind("from", func(s *Step) *string { return &s.From }, oneOf(Leader, Follower, Majority)), func(f Shape) bool { return f.From }},
	{bind("by", func(s *Step) *time.Duration { return &s.By }, duration(someLength)), func(f Shape) bool { return f.By }},
	{bind("for", func(s *Step) *Span { return &s.For }, span(someLength)), func(f Shape) bool { return f.Lasts }},
	{bind("only", func(s *Step) *string { return &s.Only }, recipeName), everyFault},
	{bind("unless", func(s *Step) *string { return &s.Unless }, recipeName), everyFault},
}

func everyFault(Shape) bool { return true }
func noFault(Shape) bool    { return false }

var (
	healable   = known("fault", func(v *Vocabulary) []string { return append([]string{All}, v.faultNames()...) })
	recipeName = scalar(parseRecipe, word)
	result     = known("result", func(v *Vocabulary) []string { return append([]string{AnyResult}, v.Results...) })
)

func (v *Vocabulary) faultNames() []string { return slices.Sorted(maps.Keys(v.Faults)) }

// point makes the step's Point when the first of its fields is met.
func (s *Step) point() *Point {
	if s.At == nil {
		s.At = &Point{}
	}
	return s.At
}

// message is the field that names a message of one kind.
func message(kind string) field[Step] {
	name := known(kind, func(v *Vocabulary) []string { return v.Messages[kind] })
	return field[Step]{
		key: kind,
		read: func(v *Vocabulary, s *Step, n node) (err error) {
			if s.point().Kind != "" {
				return fmt.Errorf("a fault fires at one message, and this one already names a %s", s.At.Kind)
			}
			s.At.Kind = kind
			s.At.Name, err = name.read(v, n)
			return err
		},
		write: func(s Step) string {
			if s.point().Kind != kind {
				return ""
			}
			return name.write(s.At.Name)
		},
	}
}

var allStepFields = func() (all table[Step]) {
	for _, f := range stepFields {
		all = append(all, f.field)
	}
	return all
}()

// fieldsOf returns the fields that a step or a fault takes.
func fieldsOf(do string, v *Vocabulary) (fields table[Step]) {
	plain, isPlain := plainSteps[do]
	for _, f := range stepFields {
		if slices.Contains(plain.keys, f.key) || !isPlain && f.fits(v.Faults[do]) {
			fields = append(fields, f.field)
		}
	}
	return fields
}

var step = codec[Step]{readStep, Step.String}

func readStep(v *Vocabulary, n node) (s Step, err error) {
	switch {
	case n.kind == scalarNode:
		n = node{kind: emptyNode, line: n.line, key: n.text}
	case n.kind != mapNode || len(n.children) == 0:
		return s, errors.New(`a step is its name and what it acts on, such as "acquire: a"`)
	case len(n.children) > 1:
		return s, errorAt(n.children[1].line, `%q is a second key in one step; start a new step with "-", `+
			`or put fields in braces, as in "acquire: {client: a, mode: read}"`, n.children[1].key)
	default:
		n = n.children[0]
	}
	s.Line = n.line
	names := append(slices.Sorted(maps.Keys(plainSteps)), v.faultNames()...)
	if s.Do, err = spelling.Find("step or fault", n.key, names); err != nil {
		return s, err
	}
	if n, err = longhand(s.Do, n, v); err != nil {
		return s, err
	}
	fields := fieldsOf(s.Do, v)
	for _, child := range n.children {
		_, exists := allStepFields.find(child.key)
		if _, fits := fields.find(child.key); exists && !fits {
			return s, errorAt(child.line, "%s takes no %q; its fields are %s", s.Do, child.key, strings.Join(fields.keys(), ", "))
		}
	}
	if err := fields.read(v, &s, n); err != nil {
		return s, err
	}
	if s.Do == try {
		s.Do, s.Timeout = Acquire, &Span{}
	}
	return s, nil
}

// longhand turns "acquire: a" into "acquire: {client: a}", and fills in what a step implies.
func longhand(do string, n node, v *Vocabulary) (node, error) {
	if n.kind == listNode {
		return n, fmt.Errorf("%s takes one value or a map of fields, not a list", do)
	}
	plain, isPlain := plainSteps[do]
	var key string
	switch shape := v.Faults[do]; {
	case isPlain:
		key = plain.keys[0]
	case shape.Server && (!shape.Client || slices.Contains(serverRoles, strings.ToLower(n.text))):
		key = "server"
	default:
		key = "client"
	}
	if len(n.children) == 0 && n.kind != scalarNode && plain.implied != "" {
		n.kind, n.text = scalarNode, plain.implied
	}
	if n.kind == scalarNode {
		n.key = key
		return node{kind: mapNode, line: n.line, children: []node{n}}, nil
	}
	// A misspelt key is the likelier cause of a missing one, so that is left to be found first.
	_, given := n.get(key)
	misspelt := slices.ContainsFunc(n.children, func(c node) bool { _, ok := allStepFields.find(c.key); return !ok })
	if isPlain && !given && !misspelt {
		return n, fmt.Errorf("%s needs a value, or the field %q", do, key)
	}
	return n, nil
}
