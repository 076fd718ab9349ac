package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
)

// Over returns base with every field that is set in s replaced. Server settings merge by key.
func (s Settings) Over(base Settings) Settings {
	merged := Settings{
		Lease:    cmp.Or(s.Lease, base.Lease),
		Bound:    cmp.Or(s.Bound, base.Bound),
		RTT:      cmp.Or(s.RTT, base.RTT),
		Topology: cmp.Or(s.Topology, base.Topology),
	}
	if len(s.Set)+len(base.Set) > 0 {
		merged.Set = map[string]string{}
		maps.Copy(merged.Set, base.Set)
		maps.Copy(merged.Set, s.Set)
	}
	return merged
}

// Validate holds settings that come from flags to a scenario's limits. It leaves the topology and
// the server settings alone, as only a Vocabulary knows those.
func (s Settings) Validate() error {
	if err := leaseRange.check(s.Lease); s.Lease != 0 && err != nil {
		return fmt.Errorf("lease: %w", err)
	}
	if err := someLength.check(s.Bound); s.Bound != 0 && err != nil {
		return fmt.Errorf("bound: %w", err)
	}
	if err := anyLength.check(s.RTT); err != nil {
		return fmt.Errorf("rtt: %w", err)
	}
	return nil
}

var serverSettings = codec[map[string]string]{readServerSettings, writeServerSettings}

func readServerSettings(v *Vocabulary, n node) (map[string]string, error) {
	if err := n.expect(mapNode); err != nil || len(n.children) == 0 {
		return nil, err
	}
	if v.Setting == nil {
		return nil, errors.New("no server setting can be changed")
	}
	set := map[string]string{}
	for _, child := range n.children {
		if err := child.expect(scalarNode); err != nil {
			return nil, errorAt(child.line, "setting %q: %w", child.key, err)
		}
		key, err := v.Setting(child.key, child.text)
		if err != nil {
			return nil, at(child.line, err)
		}
		set[key] = child.text
	}
	return set, nil
}

// bareSetting matches the numbers and switches that read best without quotes.
var bareSetting = regexp.MustCompile(`^(0|-?[1-9]\d*|true|false)$`)

func writeServerSettings(set map[string]string) string {
	var entries []entry
	for _, key := range slices.Sorted(maps.Keys(set)) {
		value := set[key]
		if !bareSetting.MatchString(value) {
			value = word(value)
		}
		entries = append(entries, entry{word(key), value})
	}
	return braces(entries)
}
