package scenarios

import (
	"fmt"
	"slices"
	"strconv"
)

// Marshal returns the scenario as a person would write it: shorthand where it can, a line for each
// step, and no defaults. Parse reads a valid scenario back the same, but for the steps' lines and
// that a Mode of write and an Nth of 1 become the zero values that mean the same.
func Marshal(s Scenario) []byte {
	s.Clients = toDeclare(s.Clients, s.Steps)
	out := fmt.Appendln(nil, entry{versionField.key, strconv.Itoa(Version)})
	for _, e := range scenarioFields.write(s, Scenario{}) {
		out = fmt.Appendln(out, e)
	}
	return out
}

// String returns the step as a file gives it, such as "drop: {client: a, reply: create}".
func (s Step) String() string {
	if s.Do == Acquire && s.Timeout != nil && *s.Timeout == (Span{}) {
		s.Do, s.Timeout = try, nil
	}
	entries := allStepFields.write(s, Step{})
	if len(entries) == 1 && entries[0].key == s.shorthandKey() {
		return entry{s.Do, entries[0].value}.String()
	}
	return entry{s.Do, braces(entries)}.String()
}

// shorthandKey returns the field that a lone value is sure to be read as. The server that a client
// is on never is, because only a vocabulary tells "kill: a", its server, from "cut: a", the client.
func (s Step) shorthandKey() string {
	if plain, ok := plainSteps[s.Do]; ok {
		return plain.keys[0]
	}
	if slices.Contains(serverRoles, s.Server) {
		return "server"
	}
	return "client"
}

// String describes the point, such as "reply create" or "after reply create #2 (noNode)".
func (p Point) String() string {
	text := p.Kind + " " + p.Name
	if p.After {
		text = "after " + text
	}
	if p.Nth > 1 {
		text += " #" + strconv.Itoa(p.Nth)
	}
	if p.Result != "" {
		text += " (" + p.Result + ")"
	}
	return text
}
