// Package history holds the record of a run: its events, and how they are read and written.
// A history is JSON lines with Jepsen's keys, in the order in which things happened.
package history

import (
	"time"

	"github.com/lockpick/lockpick/recipes"
)

// Version is the newest format that this release reads, and the one it writes.
const Version = 2

// Type says how far an operation got.
type Type string

// The types of event.
const (
	Invoke Type = "invoke"
	OK     Type = "ok"
	Fail   Type = "fail" // surely did not happen
	Info   Type = "info" // unknown outcome, or an observation
)

// Calls on a client: an Invoke, then OK, Fail or Info. An acquire that ran out of time is a Fail,
// a call that threw is an Info with an Error, and a call that never returned has no second event.
// A check may overlap one other call of its client.
const (
	Acquire = "acquire"
	Check   = "check" // its OK has Value true or false
	Release = "release"
)

// Uses of the guarded resource, a counter for each key. They are atomic, so each is one event,
// with the holder's Token: an OK, or a Fail if the resource refused the token as stale.
const (
	Read  = "read"  // Value is what the holder saw
	Write = "write" // Value is what it stored: one more than it read
)

// Observations about a client. Each is one Info event.
const (
	Wire     = "wire"     // a message passed; Text tells it. Only scripted runs record these
	Queued   = "queued"   // the client took Place in the queue
	Leftover = "leftover" // it still owns what Text names, a lease after all was healed and released
)

// Events of the Runner. Each is one Info event.
const (
	Begin    = "begin"    // the first event; carries the Header
	Starved  = "starved"  // the machine fell behind; Text says how that showed
	Strained = "strained" // it was slow enough to cost a sound holder its lease
	Exited   = "exited"   // the recipe's process did; it has Panic and an Error
	Hung     = "hung"     // the Victim's close did not return
	Misused  = "misused"  // the adapter broke its contract; Text says how
	Warning  = "warning"  // Text tells of something that is no violation, but worth a look
	Bypassed = "bypassed" // a client got round its proxies; Text says how that showed
	End      = "end"      // the last event of a run that finished
)

// Heal is the Info event with which the Nemesis ends a fault that fired. A fault's other events
// have its own name as F: an Invoke when it is set, then an OK when it fires, or a Fail if it never
// does. Every fault that fires heals, an instantaneous one at once.
const Heal = "heal"

// The faults whose names carry meaning in a history.
const (
	Expire = "expire" // excuses its victim
	Pause  = "pause"  // excuses its victim
	Crash  = "crash"  // its victim is gone: it holds nothing, and its calls never return
)

// Event is one line of a history.
type Event struct {
	Time    time.Duration `json:"time"` // since the run began
	Process Process       `json:"process"`
	Type    Type          `json:"type"`
	F       string        `json:"f"`
	Key     string        `json:"key,omitempty"`  // which lock; absent when there is only one
	Mode    recipes.Mode  `json:"mode,omitempty"` // absent means write
	Value   Value         `json:"value,omitempty"`
	Token   int64         `json:"token,omitempty"`
	Error   string        `json:"error,omitempty"`
	Panic   bool          `json:"panic,omitempty"` // the Error is a panic, or the library's process exited

	// Timeout is how long an acquire may wait; zero is a try. It is absent if there is no limit.
	Timeout *time.Duration `json:"timeout,omitempty"`
	// Again marks an acquire that carries on, with no gap, the wait of the client's previous one,
	// which failed or ran out of time.
	Again bool `json:"again,omitempty"`
	// Probe marks an acquire that the runner added after the workload, to see that the lock works.
	Probe bool `json:"probe,omitempty"`
	// Session numbers a client's sessions. On a granted acquire it is the session that last
	// answered the client; on a fault that fires, the victim's session at that moment.
	Session int `json:"session,omitempty"`
	// Place orders the entries of one key's queue: lower is earlier.
	Place int64 `json:"place,omitempty"`
	// Text is a phrase for people. On a fault it says what happened, and to whom.
	Text string `json:"text,omitempty"`
	// Server numbers, from 1, the server that a Wire event's message came from, or the one of
	// several independent servers on which a Change happened.
	Server int `json:"from_server,omitempty"` // not "server", which Jepsen tests use as they please

	// Entry is the key or node that a Change or a Leftover is about.
	Entry string `json:"store_entry,omitempty"`
	// Effect is what a Change did, and Op what the store calls that. Script says that a script did it.
	Effect Effect `json:"store_effect,omitempty"`
	Op     string `json:"store_op,omitempty"`
	Script bool   `json:"in_script,omitempty"`
	// Term is the time to live that a Change set.
	Term time.Duration `json:"time_to_live,omitempty"`
	// Sent is when the request left its client that made a Change, or that a Wire event answers.
	Sent time.Duration `json:"sent_at,omitempty"`

	// Fault numbers a run's faults from 1, to pair their events.
	Fault int `json:"fault,omitempty"`
	// Victim is the client that a fired fault hit. It is absent when servers were hit, which
	// touches every client.
	Victim *Process `json:"victim,omitempty"`
	// Random marks a fault of a seeded schedule, which, unlike a scripted one, may find no target.
	Random bool `json:"random,omitempty"`
	// Inapplicable marks a fault that did not fire because the lock has nothing of the kind that it is for.
	Inapplicable bool `json:"inapplicable,omitempty"`

	Header *Header `json:"header,omitempty"`
}

// Header is what a checker must know about a run to judge it.
type Header struct {
	Version  int               `json:"version"`
	Scenario string            `json:"scenario,omitempty"`
	Recipe   string            `json:"recipe,omitempty"`
	Kind     recipes.Kind      `json:"kind"`
	Promises []recipes.Promise `json:"promises,omitempty"`
	Lacks    []recipes.Feature `json:"lacks,omitempty"`
	Permits  int               `json:"permits,omitempty"`
	Lease    time.Duration     `json:"lease"`
	Bound    time.Duration     `json:"bound"`
	Seed     int64             `json:"seed,omitempty"`
	// Clients names the first processes; the rest go by their numbers.
	Clients []string `json:"clients,omitempty"`
	// Expiring marks a store whose clients own keys for a time, and whose sessions are stand-ins.
	Expiring bool `json:"expiring,omitempty"`
	// Witnessed says that the history has every Change, but for its Gaps.
	Witnessed bool `json:"witnessed,omitempty"`
	// Generated marks a run under generated load, which must get work done to pass.
	Generated bool `json:"generated,omitempty"`
	// Suspected lists the guarantees that earlier attempts at this trial seemed to break. A
	// violation that rests on a time bound counts once it recurs.
	Suspected []string `json:"suspected,omitempty"`
}

// DefaultBound is how long a sound lock may take to recover, unless the user says otherwise.
func DefaultBound(lease time.Duration) time.Duration { return 2*lease + 2*time.Second }

// Calls on a counter and on a registry, paired like those on a lock.
const (
	Add        = "add" // adds one: its OK has the Value after that, and a Fail surely added nothing
	Get        = "get" // its OK has the Value
	Register   = "register"
	Unregister = "unregister"
	List       = "list" // its OK has as Value the names of the clients whose instances are listed
)

// Uses of a cache that a lock keeps in step with a database, whose Value is a version that rises
// with each update. Each is one event.
const (
	Lookup = "lookup" // OK: the cache served Value
	Update = "update" // OK: the update that wrote Value has finished with both database and cache
	Note   = "note"   // Info: a step on the way, which Text tells
)
