package redis

import (
	"strconv"
	"strings"
	"time"
)

// execution is a command that a server has run, as a line of MONITOR tells it:
//
//	1700000000.123456 [0 127.0.0.1:50000] "SET" "key" "value"
type execution struct {
	stamp  string // the server's time
	origin string // the sender's address, or scriptOrigin
	quoted string // the command and its arguments
}

// scriptOrigin stands for the sender of a command that a script has called.
const scriptOrigin = "lua"

func parseExecution(line string) (e execution, ok bool) {
	stamp, rest, _ := strings.Cut(line, " [")
	source, quoted, ok := strings.Cut(rest, `] "`)
	_, origin, _ := strings.Cut(source, " ")
	return execution{stamp: stamp, origin: origin, quoted: `"` + quoted}, ok
}

// command is the first word, in lower case. Most lines are read no further.
func (e execution) command() string {
	name, _, _ := strings.Cut(e.quoted[1:], `"`)
	return strings.ToLower(name)
}

// arguments are the words after the command. Redis quotes them as Go does.
func (e execution) arguments() (words []string) {
	for rest := e.quoted; ; {
		quoted, err := strconv.QuotedPrefix(rest)
		if err != nil {
			return words[min(1, len(words)):]
		}
		word, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it.
		words, rest = append(words, word), strings.TrimPrefix(rest[len(quoted):], " ")
	}
}

// termSyntax is how a command or an option states a time to live.
type termSyntax struct {
	unit     time.Duration
	absolute bool // it is a Unix time
}

// termWords has the commands whose second argument is a time to live, and the options of SET and
// GETEX that one follows.
var termWords = map[string]termSyntax{
	"expire": {time.Second, false}, "pexpire": {time.Millisecond, false},
	"expireat": {time.Second, true}, "pexpireat": {time.Millisecond, true},
	"setex": {time.Second, false}, "psetex": {time.Millisecond, false},
	"ex": {time.Second, false}, "px": {time.Millisecond, false},
	"exat": {time.Second, true}, "pxat": {time.Millisecond, true},
}

// term is the time to live that the command sets, or zero.
func (e execution) term() time.Duration {
	arguments := e.arguments()
	syntax, found := termWords[e.command()]
	at := 1
	for i := len(arguments) - 2; !found && i > 0; i-- {
		syntax, found = termWords[strings.ToLower(arguments[i])]
		at = i + 1
	}
	if !found || at >= len(arguments) {
		return 0
	}
	count, _ := strconv.ParseInt(arguments[at], 10, 64) // The server has accepted it.
	term := time.Duration(count) * syntax.unit
	if syntax.absolute {
		now, _ := time.ParseDuration(e.stamp + "s")
		term -= now
	}
	return max(0, term)
}

// notification is a keyspace notification: something has really happened to a key.
type notification struct {
	db    int
	key   string
	event string
}

const keyspacePrefix = "__keyspace@"

func parseNotification(channel, event string) (n notification, ok bool) {
	number, key, _ := strings.Cut(strings.TrimPrefix(channel, keyspacePrefix), "__:")
	db, err := strconv.Atoi(number)
	return notification{db, key, event}, err == nil
}
