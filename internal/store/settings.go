package store

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Settings are the server settings that a scenario may change, with the form of their values.
// No other is passed on, so that a stranger's scenario cannot open a port, load code or write a file.
type Settings map[string]Form

// Form is the values that a setting takes.
type Form struct {
	About   string
	Pattern *regexp.Regexp
}

// The common forms.
var (
	Positive = Form{"a whole number from 1 to 999999999", regexp.MustCompile(`^[1-9][0-9]{0,8}$`)}
	YesNo    = OneOf("yes", "no")
)

// OneOf is the form of a setting that takes one of a few words.
func OneOf(words ...string) Form {
	return Form{strings.Join(words, " or "), regexp.MustCompile("^(?i:" + strings.Join(words, "|") + ")$")}
}

// Names lists the settings.
func (s Settings) Names() []string { return slices.Sorted(maps.Keys(s)) }

// Check says why a setting cannot have the value.
func (s Settings) Check(key, value string) error {
	form, known := s[key]
	switch {
	case !known:
		return fmt.Errorf("%s is not among this store's settings: %s", key, strings.Join(s.Names(), ", "))
	case !form.Pattern.MatchString(value):
		return fmt.Errorf("%s is %q, but must be %s", key, value, form.About)
	}
	return nil
}

// Configuration returns the defaults, overridden by set, as sorted lines of "key<separator>value".
func Configuration(defaults, set map[string]string, separator string) string {
	all := maps.Clone(defaults)
	for key, value := range set {
		all[key] = strings.ToLower(value)
	}
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(all)) {
		text.WriteString(key + separator + all[key] + "\n")
	}
	return text.String()
}

// Port is the port of a host:port address.
func Port(addr string) string { return addr[strings.LastIndexByte(addr, ':')+1:] }
