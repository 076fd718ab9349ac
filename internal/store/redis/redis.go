// Package redis runs Redis servers behind proxies, alone, with Sentinel or for Redlock, and
// understands their protocol.
package redis

import (
	"cmp"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
)

const (
	single   = "single"
	sentinel = "sentinel"
	redlock  = "redlock"

	program     = "redis-server"
	primaryName = "lockpick"
	sentinels   = 3
)

var wholeNumber = store.Form{About: "a whole number", Pattern: regexp.MustCompile(`^[0-9]{1,9}$`)}

// Store is Redis.
var Store = store.Store{
	Name:       "redis",
	Topologies: []string{single, sentinel, redlock},
	Messages: map[string][]string{
		network.Request: slices.Concat(commands, routine, []string{other}),
		network.Reply:   slices.Concat(commands, routine, []string{other}),
		network.Event:   {message},
	},
	Results: []string{network.OK, refused, noScript, failed},
	Settings: store.Settings{
		"appendonly":            store.YesNo,
		"appendfsync":           store.OneOf("always", "everysec", "no"),
		"hz":                    store.Positive,
		"min-replicas-to-write": wholeNumber,
		"min-replicas-max-lag":  wholeNumber,
		"repl-timeout":          store.Positive,
		downAfter:               store.Positive,
		failoverTimeout:         store.Positive,
	},
	Expiring: true,
	Plan:     plan,
	Find: func() (string, error) {
		path, err := find()
		if err != nil {
			return "", err
		}
		version, err := exec.Command(path, "--version").Output()
		return path + " " + strings.TrimPrefix(regexp.MustCompile(`v=\S+`).FindString(string(version)), "v="), err
	},
	Start: start,
}

// find looks for the one program that is both server and Sentinel.
func find() (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", store.NotInstalled("Redis", "redis-server", "redis")
	}
	return path, nil
}

func plan(spec store.Spec) (store.Layout, string) {
	servers := cmp.Or(spec.Servers, 3)
	switch {
	case spec.Observers > 0:
		return store.Layout{}, "observers"
	case spec.Topology == sentinel && servers > 1:
		return store.Layout{Voters: servers, Peers: true, Primary: primaryName, Replicas: servers - 1, Plain: true}, ""
	case spec.Topology == redlock:
		return store.Layout{Voters: servers}, ""
	case spec.Topology == sentinel:
		return store.Layout{}, "form without a replica"
	case spec.Servers > 1:
		return store.Layout{}, "second server"
	}
	return store.Layout{Voters: 1}, ""
}

// The witness needs every keyspace notification.
const (
	notifySetting = "notify-keyspace-events"
	notifyFlags   = "KA"
)

// The settings that are Sentinel's.
const (
	downAfter       = "down-after-milliseconds"
	failoverTimeout = "failover-timeout"
)

var (
	serverDefaults = map[string]string{
		"appendonly":                 "yes",
		"appendfsync":                "always", // so that a killed server keeps all that it acknowledged
		"save":                       `""`,
		"hz":                         "100",
		notifySetting:                notifyFlags,
		"client-output-buffer-limit": "pubsub 0 0 0", // the witness is never cut off for falling behind
		"repl-diskless-sync":         "no",           // it would wait five seconds for more replicas
	}
	sentinelDefaults = map[string]string{downAfter: "500", failoverTimeout: "1000"}

	// sentinelTimers make Sentinel look about it ten to a hundred times as often as it would. With
	// its usual tilt period, a stall of two seconds would put it out of action for thirty.
	// It redials once in a ping period, which must be below downAfter or a promotion, which closes
	// its links, sets off another failover; and it promotes only a replica that has reported within
	// five such periods, which must then exceed the second between reports.
	sentinelTimers = []any{"SENTINEL", "DEBUG", "info-period", 100, "publish-period", 100, "ask-period", 50, "tilt-period", 500, "ping-period", 250}
)
