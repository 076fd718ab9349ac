// Package drivers is both ends of the driver protocol, by which a lock in any language is tested:
// one JSON object a line, requests on the driver's stdin and replies on its stdout.
package drivers

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/lockpick/lockpick/internal/spelling"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

// The operations, besides those that have the names of a history's calls.
const (
	opHello = "hello"
	opOpen  = "open"
	opClose = "close"
)

// maxLine is the longest request or reply.
const maxLine = 1 << 20

type request struct {
	ID      int64        `json:"id"`
	Op      string       `json:"op"`
	Client  int64        `json:"client,omitempty"`
	Mode    recipes.Mode `json:"mode,omitempty"`
	Timeout *int64       `json:"timeout_ms,omitempty"`

	Servers   []string `json:"servers,omitempty"`
	Resource  string   `json:"resource,omitempty"`
	Lease     int64    `json:"lease_ms,omitempty"`
	Topology  string   `json:"topology,omitempty"`
	Primary   string   `json:"primary,omitempty"`
	Replicas  int      `json:"replicas,omitempty"`
	Permits   int      `json:"permits,omitempty"`
	Resources []string `json:"resources,omitempty"`
	Instance  string   `json:"instance,omitempty"`
}

func openRequest(c recipes.Config) request {
	return request{
		Op: opOpen, Servers: c.Servers, Resource: c.Resource, Lease: c.Lease.Milliseconds(), Topology: c.Topology,
		Primary: c.Primary, Replicas: c.Replicas, Permits: c.Permits, Resources: c.Resources, Instance: c.Instance,
	}
}

func (r request) config() recipes.Config {
	return recipes.Config{
		Servers: r.Servers, Resource: r.Resource, Lease: milliseconds(r.Lease), Topology: r.Topology,
		Primary: r.Primary, Replicas: r.Replicas, Permits: r.Permits, Resources: r.Resources, Instance: r.Instance,
	}
}

func milliseconds(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

type reply struct {
	ID    *int64          `json:"id"`
	OK    *bool           `json:"ok"`
	Error string          `json:"error,omitempty"`
	Panic bool            `json:"panic,omitempty"`
	Value json.RawMessage `json:"value,omitempty"`
	Token *int64          `json:"token,omitempty"`
	hello

	line []byte // as the driver wrote it; kept only for hello
}

// hello is what a driver says of its recipe.
type hello struct {
	Name       string            `json:"name,omitempty"`
	Store      string            `json:"store,omitempty"`
	Kind       recipes.Kind      `json:"kind,omitempty"`
	Promises   []recipes.Promise `json:"promises,omitempty"`
	Lacks      []recipes.Feature `json:"lacks,omitempty"`
	Needs      []string          `json:"needs,omitempty"`
	Lease      int64             `json:"lease_ms,omitempty"`
	Topology   string            `json:"topology,omitempty"`
	Topologies []string          `json:"topologies,omitempty"` // the others that it can use
	Versions   map[string]string `json:"versions,omitempty"`
	Cancels    bool              `json:"cancels,omitempty"` // reserved for a driver that can cancel a call
}

const needsResource = "resource"

func helloOf(r recipes.Recipe) hello {
	h := hello{
		Name: r.Name, Store: r.Store, Kind: cmp.Or(r.Kind, recipes.Mutex), Promises: r.Promises, Lacks: r.Lacks,
		Lease: r.Lease.Milliseconds(), Topologies: r.Topologies, Versions: r.Versions,
	}
	if r.NeedsResource {
		h.Needs = []string{needsResource}
	}
	return h
}

// recipe checks all that a hello says but the names of stores and topologies.
func (h hello) recipe() (r recipes.Recipe, err error) {
	if h.Name == "" || h.Store == "" || h.Kind == "" {
		return r, errors.New(`it needs "name", "store" and "kind"`)
	}
	r = recipes.Recipe{Name: h.Name, Store: h.Store, Lease: milliseconds(h.Lease), Topologies: h.Topologies, Versions: h.Versions}
	if h.Topology != "" {
		r.Topologies = slices.Concat([]string{h.Topology}, h.Topologies)
	}
	kinds := words(&err, "kind", []recipes.Kind{h.Kind}, recipes.Kinds...)
	r.Kind = kinds[0]
	r.Promises = words(&err, "promise", h.Promises, recipes.Promises...)
	r.Lacks = words(&err, "lack", h.Lacks, recipes.Features...)
	r.NeedsResource = len(words(&err, "need", h.Needs, needsResource)) > 0
	if invalid := (scenarios.Settings{Lease: r.Lease}).Validate(); invalid != nil {
		err = fmt.Errorf(`"lease_ms": %w`, invalid)
	}
	return r, err
}

// checkHelloFields finds a field that is not known. A misspelt one would turn checks off in silence.
func checkHelloFields(line []byte) error {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(line, &given); err != nil {
		return err
	}
	ofAnyReply, ofHello := fieldNames[reply](), fieldNames[hello]()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, general := spelling.Lookup(name, ofAnyReply); general {
			continue
		}
		if _, err := spelling.Find("field", name, ofHello); err != nil {
			return err
		}
	}
	return nil
}

// fieldNames lists the JSON names of a struct's own fields.
func fieldNames[T any]() (names []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// words puts each word in its proper spelling, and sets err for one that is not known.
func words[S ~string](err *error, what string, given []S, known ...S) (proper []S) {
	var names []string
	for _, name := range known {
		names = append(names, string(name))
	}
	for _, word := range given {
		name, unknown := spelling.Find(what, string(word), names)
		proper, *err = append(proper, S(name)), cmp.Or(*err, unknown)
	}
	return proper
}
