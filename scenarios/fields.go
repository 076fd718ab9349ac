package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/lockpick/lockpick/internal/spelling"
)

// scenarioFields is the top level of the language, for both loading and writing.
var scenarioFields = table[Scenario]{
	versionField,
	bind("name", func(s *Scenario) *string { return &s.Name }, scalar(parseName, word)),
	bind("about", func(s *Scenario) *string { return &s.About }, prose),
	bind("recipes", func(s *Scenario) *[]Expectation { return &s.Recipes }, each(mapNode, expectation, below(""))),
	bind("seed", func(s *Scenario) **int64 { return &s.Seed }, optional(whole[int64](math.MinInt64, math.MaxInt64))),
	bind("lease", func(s *Scenario) *time.Duration { return &s.Lease }, duration(leaseRange)),
	bind("bound", func(s *Scenario) *time.Duration { return &s.Bound }, duration(someLength)),
	bind("rtt", func(s *Scenario) *time.Duration { return &s.RTT }, duration(anyLength)),
	bind("topology", func(s *Scenario) *string { return &s.Topology }, topology),
	bind("servers", func(s *Scenario) *int { return &s.Servers }, whole(1, MaxServers)),
	bind("observers", func(s *Scenario) *int { return &s.Observers }, whole(0, MaxServers)),
	bind("permits", func(s *Scenario) *int { return &s.Permits }, whole(1, MaxClients)),
	bind("set", func(s *Scenario) *map[string]string { return &s.Set }, serverSettings),
	bind("clients", func(s *Scenario) *[]Client { return &s.Clients }, each(mapNode, client, inline("{", "}"))),
	bind("workload", func(s *Scenario) **Workload { return &s.Workload }, section(workloadFields, defaultWorkload, checkWorkload)),
	bind("nemesis", func(s *Scenario) **Nemesis { return &s.Nemesis }, section(nemesisFields, defaultNemesis, checkNemesis)),
	bind("steps", func(s *Scenario) *[]Step { return &s.Steps }, each(listNode, step, below("- "))),
}

var workloadFields = table[Workload]{
	bind("clients", func(w *Workload) *int { return &w.Clients }, whole(1, MaxClients)),
	bind("resources", func(w *Workload) *int { return &w.Resources }, whole(1, MaxClients)),
	bind("duration", func(w *Workload) *time.Duration { return &w.Duration }, duration(someLength)),
	bind("hold", func(w *Workload) *time.Duration { return &w.Hold }, duration(anyLength)),
	bind("reads", func(w *Workload) *float64 { return &w.Reads }, share),
	bind("plain", func(w *Workload) *bool { return &w.Plain }, boolean),
	bind("cache", func(w *Workload) *bool { return &w.Cache }, boolean),
}

var nemesisFields = table[Nemesis]{
	bind("every", func(n *Nemesis) *time.Duration { return &n.Every }, duration(everyRange)),
	bind("faults", func(n *Nemesis) *[]string { return &n.Faults }, each(listNode, known("fault", (*Vocabulary).faultNames), inline("[", "]"))),
}

var (
	defaultWorkload = Workload{Clients: 5, Resources: 1, Duration: 5 * time.Second, Hold: 2 * time.Millisecond, Reads: 0.5}
	defaultNemesis  = Nemesis{Every: time.Second}
)

func checkWorkload(w Workload) error {
	if w.Resources > w.Clients {
		return fmt.Errorf("%d resources need at least as many clients, and there are %d", w.Resources, w.Clients)
	}
	return nil
}

func checkNemesis(n Nemesis) error {
	if len(n.Faults) == 0 {
		return errors.New(`it needs "faults", a list of those to choose from`)
	}
	return nil
}

// versionField keeps nothing: a loaded scenario is always of this release's version.
var versionField = field[Scenario]{
	key: "version",
	read: func(v *Vocabulary, _ *Scenario, n node) error {
		if version, err := strconv.ParseFloat(n.text, 64); err == nil && version > Version {
			return fmt.Errorf("%.60s is newer than %d, the newest that this release reads; upgrade lockpick", n.text, Version)
		}
		_, err := whole(1, Version).read(v, n)
		return err
	},
	write: func(Scenario) string { return "" },
}

var (
	topology = known("topology", func(v *Vocabulary) []string { return v.Topologies })
	outcome  = known("guarantee", func(v *Vocabulary) []string { return append([]string{Pass}, v.Guarantees...) })
)

var expectation = codec[Expectation]{
	read: func(v *Vocabulary, n node) (e Expectation, err error) {
		if e.Recipe, err = parseRecipe(v, n.key); err != nil {
			return e, err
		}
		if n.kind != scalarNode {
			return e, fmt.Errorf("say what is expected of %s: %q, or a guarantee that it breaks", e.Recipe, Pass)
		}
		e.Expect, err = outcome.read(v, n)
		return e, err
	},
	write: func(e Expectation) string { return entry{word(e.Recipe), word(e.Expect)}.String() },
}

func parseRecipe(v *Vocabulary, text string) (string, error) {
	if v.Recipes == nil {
		return text, nil
	}
	return spelling.Find("recipe", text, v.Recipes)
}

var notInName = regexp.MustCompile(`[^\pL\pN_.-]+`)

// parseName admits only what is safe as one folder's name.
func parseName(_ *Vocabulary, text string) (string, error) {
	switch {
	case len(text) > MaxNameLength:
		return "", fmt.Errorf("a name is at most %d bytes long", MaxNameLength)
	case notInName.MatchString(text) || strings.Trim(text, ".") == "":
		return "", fmt.Errorf(`%q cannot be a name; use letters, digits, "-", "_" and ".", and not dots alone`, text)
	}
	return text, nil
}

// SafeName puts dashes for all that a scenario's name, or a folder's, cannot have.
func SafeName(text string) string { return notInName.ReplaceAllString(text, "-") }

// nameAfter makes a valid name of any file's, so that "copy of x.yaml" needs no name of its own.
func nameAfter(file string) string {
	base := filepath.Base(file)
	name := SafeName(strings.TrimSuffix(base, filepath.Ext(base)))
	name = strings.ToValidUTF8(name[:min(len(name), MaxNameLength)], "")
	return cmp.Or(strings.Trim(name, ".-"), "scenario")
}
