package zookeeper

import (
	"maps"
	"slices"
	"strconv"

	"github.com/lockpick/lockpick/internal/network"
)

// The names of requests that the decoder treats specially.
const (
	connect          = "connect"
	create           = "create" // of an ephemeral node
	createPersistent = "createPersistent"
	deleteNode       = "delete"
	exists           = "exists"
	getData          = "getData"
	setData          = "setData"
	getChildren      = "getChildren"
	check            = "check"
	multi            = "multi"
	multiRead        = "multiRead"
	addWatch         = "addWatch"
	setWatches       = "setWatches"
	removeWatches    = "removeWatches"
	ping             = "ping"
	closeSession     = "close"
)

const (
	opPing           = 11
	opCreateWithStat = 15
	opCreateTTL      = 21
	opClose          = -11

	xidEvent = -1
	xidPing  = -2
)

// opNames gives one name to the opcodes that do the same thing, so that a scenario fits any client.
var opNames = map[int32]string{
	1: create, opCreateWithStat: create, 19: create, opCreateTTL: create,
	2: deleteNode, 3: exists, 4: getData, 5: setData, 6: "getACL", 7: "setACL",
	8: getChildren, 12: getChildren, 9: "sync", opPing: ping, 13: check, 14: multi, 22: multiRead,
	17: "checkWatches", 18: removeWatches, 101: setWatches, 105: setWatches, 106: addWatch,
	100: "auth", 102: "sasl", 103: "getEphemerals", 104: "getAllChildrenNumber", opClose: closeSession,
}

var eventNames = map[int32]string{1: "created", 2: "deleted", 3: "dataChanged", 4: "childrenChanged"}

// The results that are treated specially.
const (
	noNode         = "noNode"
	sessionExpired = "sessionExpired"
)

var resultNames = map[int32]string{
	0: network.OK, -4: "connectionLoss", -8: "badArguments", -101: noNode, -102: "noAuth",
	-103: "badVersion", -108: "noChildrenForEphemerals", -110: "nodeExists", -111: "notEmpty",
	-112: sessionExpired, -118: "sessionMoved", -121: "noWatcher",
}

func nameOf(names map[int32]string, code int32) string {
	if name, ok := names[code]; ok {
		return name
	}
	return "code" + strconv.Itoa(int(code))
}

func requestNames() []string { return append(sortedValues(opNames), connect, createPersistent) }

func sortedValues(names map[int32]string) []string {
	return slices.Compact(slices.Sorted(maps.Values(names)))
}
