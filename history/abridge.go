package history

import "regexp"

// uniqueID matches the random ids that recipes put in names, which would drown a story.
var uniqueID = regexp.MustCompile(`(_c_)?[0-9a-f][0-9a-f-]{19,}`)

// Abridge leaves the random ids out of a text for people.
func Abridge(text string) string { return uniqueID.ReplaceAllString(text, "…") }
