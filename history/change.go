package history

// Events of the witness, which watches the store itself. Each is one Info event.
const (
	// Change says that an entry under the resource, a key or a node, really changed. Its Process is the
	// client whose request did that, or the Runner if the store did it by itself.
	Change = "change"
	// Gap is the Runner's. It says that the witness may have missed changes since its previous event.
	Gap = "gap"
)

// Effect is what a Change did to its entry.
type Effect string

// The effects.
const (
	Added    Effect = "added"    // something was put in the entry, which may be new
	Replaced Effect = "replaced" // all that the entry held was overwritten, or it is new
	Renewed  Effect = "renewed"  // its time to live was set, to the event's Term, or lifted
	Removed  Effect = "removed"  // something was taken out of it
	Deleted  Effect = "deleted"  // it is gone
	Expired  Effect = "expired"  // it is gone, because its time or its session ran out, or was ended by force
)

var effects = []Effect{Added, Replaced, Renewed, Removed, Deleted, Expired}
