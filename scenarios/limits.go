package scenarios

import "time"

// The limits on a scenario's file. YAML's anchors, aliases and tags are refused too.
const (
	MaxFileSize   = 1 << 20 // bytes
	MaxNesting    = 16      // lists and maps inside each other
	MaxKeys       = 1000    // in one map
	MaxEntries    = 100_000 // keys and list items in the whole file
	MaxNameLength = 128     // bytes in a key, or in the name of a scenario or a client
)

// The limits on what a scenario asks for.
const (
	MaxSteps    = 10_000
	MaxClients  = 200
	MaxServers  = 7 // and as many observers
	MinLease    = 200 * time.Millisecond
	MaxLease    = 5 * time.Minute
	MaxDuration = 24 * time.Hour
	MinEvery    = 50 * time.Millisecond // between a nemesis's faults
	// MaxLeases keeps a span within MaxDuration whatever lease a flag sets later.
	MaxLeases = int(MaxDuration / MaxLease)
)
