package page

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// skim delivers a history's events, with at least the fields that a timeline needs. The checker has
// already decoded every line in full, and doing so again would take as long. So the calls in a file
// that lockpick wrote are picked out by their known layout; any other file gets history.Scan.
func skim(path string, each func(history.Event)) error {
	// A pipe has been drained, and opening it again would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fs.ErrInvalid
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	in := bufio.NewReaderSize(file, 64<<10)
	if start, _ := in.Peek(128); !bytes.Contains(start, []byte(`,"process":"runner","type":"info","f":"begin","header":{"version":1,`)) {
		return history.Scan(path, in, func(e history.Event) error { each(e); return nil })
	}
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 64<<10), history.MaxEventSize+1)
	for lines.Scan() {
		e, ok := skimCall(lines.Text())
		if !ok && len(bytes.TrimSpace(lines.Bytes())) > 0 {
			full := new(history.Event)
			if err := json.Unmarshal(lines.Bytes(), full); err != nil {
				return err
			}
			e, ok = *full, true
		}
		if ok {
			each(e)
		}
	}
	return lines.Err()
}

// skimCall reads a client's event as history.Writer lays it out, unless it has a text or an escape.
func skimCall(line string) (e history.Event, ok bool) {
	c := cursor{rest: line, ok: true}
	e.Time, e.Process = time.Duration(c.number(`{"time":`)), history.Process(c.number(`,"process":`))
	e.Type, e.F = history.Type(c.word(`,"type":"`)), c.word(`,"f":"`)
	if !c.ok || e.Type == "" || e.F == "" || e.F == history.Wire || strings.IndexByte(line, '\\') >= 0 {
		return e, false
	}
	e.Key, e.Mode = c.word(`,"key":"`), recipes.Mode(c.word(`,"mode":"`))
	if strings.HasPrefix(c.rest, `,"value":false`) {
		e.Value = history.False
	}
	e.Again = e.Type == history.Invoke && strings.Contains(c.rest, `"again":true`)
	return e, true
}

type cursor struct {
	rest string
	ok   bool // every number was there
}

func (c *cursor) number(prefix string) (n int64) {
	rest, found := strings.CutPrefix(c.rest, prefix)
	i := 0
	for ; i < len(rest) && '0' <= rest[i] && rest[i] <= '9'; i++ {
		n = 10*n + int64(rest[i]-'0')
	}
	c.rest, c.ok = rest[i:], c.ok && found && i > 0
	return n
}

func (c *cursor) word(prefix string) (word string) {
	if rest, found := strings.CutPrefix(c.rest, prefix); found {
		word, c.rest, _ = strings.Cut(rest, `"`)
	}
	return word
}
