package redis

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lockpick/lockpick/history"
)

// keyID names a key in a cluster.
type keyID struct {
	server int // from 1, if each server has keys of its own
	db     int
	name   string
}

func (id keyID) String() string {
	if id.db != 0 {
		return fmt.Sprintf("%s (db %d)", id.name, id.db)
	}
	return id.name
}

// key is one that exists, as far as the witness has seen.
type key struct {
	keyID
	resource *resource
	server   *node // on which it was last written
	// owners are the clients that have written to it since it was made or overwritten. What a removal
	// took out is not known, so they all stay until the key is gone.
	owners []*session
}

func (k *key) written(effect history.Effect, c cause) {
	if effect == history.Replaced {
		k.owners = nil
	}
	if effect == history.Removed || effect == history.Deleted {
		return
	}
	for _, s := range append(k.resource.authors.note(c), c.from.session) {
		if !slices.Contains(k.owners, s) {
			k.owners = append(k.owners, s)
		}
	}
}

const (
	// shortestToken tells a value that can stand for a client from an option or a count.
	shortestToken = 8
	// mostAuthored bounds what a long run keeps of those values.
	mostAuthored = 1 << 14
)

// authors has, for each token in the store, the client that sent it there.
type authors map[string]*session

// note takes account of a write, and returns the clients on whose behalf it was made: a script may hand
// the lock on by writing a token that a waiter has left in a queue.
func (a authors) note(c cause) (others []*session) {
	if len(a) > mostAuthored {
		clear(a)
	}
	for i, word := range c.arguments() {
		switch {
		case i == 0 || len(word) < shortestToken: // The first is the key.
		case strings.Contains(c.request.quoted, strconv.Quote(word)):
			a[word] = c.from.session
		case a[word] != nil:
			others = append(others, a[word])
		}
	}
	return others
}
