package scenarios

import "fmt"

// Misfit is the error for a scenario that does not apply to a recipe or its servers.
type Misfit struct {
	Who   string
	Lacks string // a few words, to follow "has no"
	Line  int    // of the step that needs it, if there is one
}

func (m *Misfit) Error() string {
	text := m.Who + " has no " + m.Lacks
	if m.Line > 0 {
		text += fmt.Sprintf(" (line %d)", m.Line)
	}
	return text
}
