package scenarios

// Vocabulary is every name that a scenario may use, so that the loader can refuse the others at
// their line without knowing any recipe, fault or store.
type Vocabulary struct {
	Recipes    []string // nil admits any name, for a caller that brings its own recipe
	Guarantees []string
	Topologies []string
	Faults     map[string]Shape
	Messages   map[string][]string // for "request", "reply" and "event", the names
	Results    []string
	// Setting returns a server setting's proper spelling, or why it cannot be set to the value.
	Setting func(key, value string) (string, error)
}

// Shape says which fields a fault takes.
type Shape struct {
	Client    bool // it can hit a client
	Server    bool // it can hit servers; a step that names a server does, and its client only sets it off
	Message   bool // it needs a message
	Lasts     bool // it takes "for", and can be healed
	Direction bool // it takes "direction"
	From      bool // it takes "from"
	By        bool // it takes "by"
}
