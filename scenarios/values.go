package scenarios

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/token"

	"github.com/lockpick/lockpick/internal/spelling"
)

// scalar is the codec of a single value.
func scalar[V any](parse func(*Vocabulary, string) (V, error), write func(V) string) codec[V] {
	read := func(v *Vocabulary, n node) (value V, err error) {
		if err := n.expect(scalarNode); err != nil {
			return value, err
		}
		return parse(v, n.text)
	}
	return codec[V]{read, write}
}

// optional tells a value that is not given from one that is zero.
func optional[V any](c codec[V]) codec[*V] {
	return codec[*V]{
		read: func(v *Vocabulary, n node) (*V, error) {
			value, err := c.read(v, n)
			return &value, err
		},
		write: func(value *V) string {
			if value == nil {
				return ""
			}
			return c.write(*value)
		},
	}
}

// zeroFor treats a default as the zero value, so that stating it changes nothing.
func zeroFor[V comparable](usual V, c codec[V]) codec[V] {
	fold := func(value V) (zero V) {
		if value == usual {
			return zero
		}
		return value
	}
	return codec[V]{
		read: func(v *Vocabulary, n node) (V, error) {
			value, err := c.read(v, n)
			return fold(value), err
		},
		write: func(value V) string { return c.write(fold(value)) },
	}
}

// known is one of the vocabulary's names, in any letter case.
func known(what string, names func(*Vocabulary) []string) codec[string] {
	return scalar(func(v *Vocabulary, text string) (string, error) {
		return spelling.Find(what, text, names(v))
	}, word)
}

// oneOf is one of a few fixed words, in any letter case.
func oneOf[S ~string](words ...S) codec[S] {
	return scalar(func(_ *Vocabulary, text string) (S, error) {
		found, err := spelling.Find("value", text, mapped(words, func(w S) string { return string(w) }))
		return S(found), err
	}, func(w S) string { return string(w) })
}

// either is a choice between two words, of which the second means true.
func either(no, yes string) codec[bool] {
	words := oneOf(no, yes)
	return codec[bool]{
		read: func(v *Vocabulary, n node) (bool, error) {
			found, err := words.read(v, n)
			return found == yes, err
		},
		write: func(value bool) string { return map[bool]string{false: no, true: yes}[value] },
	}
}

var boolean = either("false", "true")

func whole[N int | int64](least, most N) codec[N] {
	return scalar(func(_ *Vocabulary, text string) (N, error) {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < int64(least) || n > int64(most) {
			return 0, fmt.Errorf("%.60q is not a whole number from %d to %d", text, least, most)
		}
		return N(n), nil
	}, func(n N) string { return strconv.FormatInt(int64(n), 10) })
}

var share = scalar(func(_ *Vocabulary, text string) (float64, error) { return number(text, 1) }, decimal)

func number(text string, most int) (float64, error) {
	if n, err := strconv.ParseFloat(text, 64); err == nil && n >= 0 && n <= float64(most) {
		return n, nil
	}
	return 0, fmt.Errorf("%.60q is not a number from 0 to %d, such as 0.5", text, most)
}

func decimal(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// prose is free text, which may be empty.
var prose = codec[string]{
	read: func(_ *Vocabulary, n node) (string, error) {
		if n.kind == emptyNode {
			return "", nil
		}
		return n.text, n.expect(scalarNode)
	},
	write: func(text string) string { return quoteUnless(plainProse, text) },
}

var (
	plainWord  = regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]*$`)
	plainProse = regexp.MustCompile(`^\pL[\pL\pN_ .,;'()/-]*$`)
)

// word writes text that may stand between braces.
func word(text string) string { return quoteUnless(plainWord, text) }

// quoteUnless quotes whatever a YAML reader might take for syntax, a number or a keyword.
func quoteUnless(plain *regexp.Regexp, text string) string {
	if plain.MatchString(text) && !token.IsNeedQuoted(text) {
		return text
	}
	// Go's escapes are YAML's too, but for those of bytes that are not UTF-8.
	return strconv.Quote(strings.ToValidUTF8(text, "\uFFFD"))
}
