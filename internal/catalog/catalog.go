// Package catalog holds the tables of names: stores, recipes, and the words of the scenario language.
package catalog

import (
	"fmt"
	"slices"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/spelling"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/redis"
	"github.com/lockpick/lockpick/internal/store/zookeeper"
	"github.com/lockpick/lockpick/nemesis"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/flawed"
	"github.com/lockpick/lockpick/recipes/sound"
	"github.com/lockpick/lockpick/scenarios"
)

// Stores is every store. The first serves the recipes that name none.
var Stores = []store.Store{zookeeper.Store, redis.Store}

// StoreOf finds the store that a recipe runs on.
func StoreOf(r recipes.Recipe) (store.Store, error) {
	if r.Store == "" {
		return Stores[0], nil
	}
	return find("store", r.Store, Stores, func(s store.Store) string { return s.Name })
}

// Catalog is the recipes that can be named.
type Catalog []recipes.Recipe

// New returns our own recipes, sound and flawed, and the others.
func New(others ...recipes.Recipe) Catalog {
	return slices.Concat(sound.Recipes(), others, flawed.Recipes())
}

// Recipe finds a recipe by name.
func (c Catalog) Recipe(name string) (recipes.Recipe, error) {
	return find("recipe", name, c, func(r recipes.Recipe) string { return r.Name })
}

// Scenario loads a built-in scenario or a file.
func (c Catalog) Scenario(nameOrPath string) (scenarios.Scenario, error) {
	return scenarios.Load(nameOrPath, c.Vocabulary())
}

// Vocabulary is all that a scenario may name.
func (c Catalog) Vocabulary() scenarios.Vocabulary {
	v := scenarios.Vocabulary{Faults: map[string]scenarios.Shape{}, Messages: map[string][]string{}, Setting: Setting}
	for _, r := range c {
		v.Recipes = append(v.Recipes, r.Name)
	}
	for _, g := range checker.Guarantees() {
		v.Guarantees = append(v.Guarantees, g.Name)
	}
	for _, f := range nemesis.Faults {
		v.Faults[f.Name] = f.Shape
	}
	for _, s := range Stores {
		v.Topologies = append(v.Topologies, s.Topologies...)
		v.Results = append(v.Results, s.Results...)
		for kind, names := range s.Messages {
			v.Messages[kind] = append(v.Messages[kind], names...)
		}
	}
	return v
}

// Setting returns the proper spelling of some store's setting, or why it cannot have the value.
func Setting(key, value string) (string, error) {
	var names []string
	for _, s := range Stores {
		if proper, ok := spelling.Lookup(key, s.Settings.Names()); ok {
			return proper, s.Settings.Check(proper, value)
		}
		names = append(names, s.Settings.Names()...)
	}
	_, err := spelling.Find("server setting", key, names)
	return "", fmt.Errorf("%w (only settings that are safe to take from a stranger can be changed)", err)
}

func find[T any](what, name string, table []T, nameOf func(T) string) (found T, err error) {
	names := make([]string, len(table))
	for i, entry := range table {
		names[i] = nameOf(entry)
	}
	if name, err = spelling.Find(what, name, names); err != nil {
		return found, err
	}
	return table[slices.Index(names, name)], nil
}
