// Package zookeeper runs a ZooKeeper ensemble behind proxies and understands its protocol.
package zookeeper

import (
	"cmp"
	"strconv"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
)

// Store is ZooKeeper.
var Store = store.Store{
	Name:       "zookeeper",
	Topologies: []string{"ensemble"},
	Messages: map[string][]string{
		network.Request: requestNames(),
		network.Reply:   requestNames(),
		network.Event:   sortedValues(eventNames),
	},
	Results: sortedValues(resultNames),
	Settings: store.Settings{
		"tickTime":                    store.Positive,
		"initLimit":                   store.Positive,
		"syncLimit":                   store.Positive,
		"minSessionTimeout":           store.Positive,
		"maxSessionTimeout":           store.Positive,
		"snapCount":                   store.Positive,
		"cnxTimeout":                  store.Positive,
		"globalOutstandingLimit":      store.Positive,
		"connectToLearnerMasterLimit": store.Positive,
		"forceSync":                   store.YesNo,
	},
	Stale: func(lease time.Duration) map[string]string {
		return map[string]string{"syncLimit": strconv.Itoa(int(3 * lease / tick))}
	},
	Plan: plan,
	Find: func() (string, error) {
		found, err := find()
		return found.String(), err
	},
	Start: start,
}

func plan(spec store.Spec) (store.Layout, string) {
	voters := cmp.Or(spec.Servers, 3)
	if voters < 3 {
		return store.Layout{}, "form with fewer than three servers"
	}
	return store.Layout{Voters: voters, Observers: spec.Observers, Peers: true, Sessions: true}, ""
}

const tick = 100 * time.Millisecond

// defaults favour short trials: quick ticks, and whatever session timeout a client asks for.
var defaults = map[string]string{
	"tickTime":           strconv.Itoa(int(tick.Milliseconds())),
	"initLimit":          "10",
	"syncLimit":          "5",
	"minSessionTimeout":  "200",
	"maxSessionTimeout":  "600000",
	"maxClientCnxns":     "0",
	"admin.enableServer": "false",
	"preAllocSize":       "1024",
	// SIGKILL loses nothing that was written, so waiting for the disk would only add noise.
	"forceSync": "no",
	// Elections otherwise back off for up to a minute after a long outage.
	"fastleader.minNotificationInterval": "100",
	"fastleader.maxNotificationInterval": "400",
}

const quiet = "-Dorg.slf4j.simpleLogger.log.org.apache.zookeeper.server."

var jvmFlags = []string{
	"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx256m",
	"-Djava.net.preferIPv4Stack=true",
	"-Dzookeeper.jmx.log4j.disable=true",
	"-Dorg.slf4j.simpleLogger.showDateTime=true", "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
	// These log every connection and session, which would cost more than serving them.
	quiet + "NIOServerCnxn=error", quiet + "RequestThrottler=warn", quiet + "quorum.LearnerSessionTracker=warn",
	// TTL nodes need this. It only rules out server ids above 254.
	"-Dzookeeper.extendedTypesEnabled=true",
	// Empty containers must vanish within a trial, as they do in production within a minute.
	"-Dznode.container.checkIntervalMs=100", "-Dznode.container.maxPerMinute=1000000",
}
