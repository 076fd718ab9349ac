// Package catalog holds the tables of names: stores, recipes, and the words of the scenario language.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/drivers"
	"github.com/lockpick/lockpick/internal/shell"
	"github.com/lockpick/lockpick/internal/spelling"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/internal/store/redis"
	"github.com/lockpick/lockpick/internal/store/zookeeper"
	"github.com/lockpick/lockpick/nemesis"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/flawed"
	"github.com/lockpick/lockpick/recipes/shapes"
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

// Catalog is the recipes that can be named, and the drivers that have been started for them.
// With none, it admits any recipe's name in a scenario.
type Catalog struct {
	Recipes []recipes.Recipe // those in our drivers have no Open yet
	started map[string]*drivers.Driver
}

// New returns our own recipes, sound and flawed, those in our drivers, and the others.
func New(others ...recipes.Recipe) *Catalog {
	for _, family := range drivers.Families {
		others = slices.Concat(others, family.Recipes)
	}
	return &Catalog{Recipes: slices.Concat(sound.Recipes(), shapes.Recipes(), others, flawed.Recipes()), started: map[string]*drivers.Driver{}}
}

// Recipe finds a recipe by name, and starts its driver if it is in one.
func (c *Catalog) Recipe(ctx context.Context, name string) (recipes.Recipe, error) {
	r, err := find("recipe", name, c.Recipes, func(r recipes.Recipe) string { return r.Name })
	for _, family := range drivers.Families {
		if err == nil && slices.ContainsFunc(family.Recipes, func(own recipes.Recipe) bool { return own.Name == r.Name }) {
			command, err := family.Command(ctx, r.Name)
			if err != nil {
				return r, err
			}
			d, err := c.Start(ctx, command)
			if err != nil {
				return r, err
			}
			return d.Recipe, nil
		}
	}
	return r, err
}

// Driver starts a user's driver.
func (c *Catalog) Driver(ctx context.Context, command string) (recipes.Recipe, error) {
	d, err := c.Start(ctx, command)
	if err != nil {
		return recipes.Recipe{}, err
	}
	r := d.Recipe
	r.Replay = func(file string) string { return shell.Join("lockpick", "run", file, "--driver", command) }
	return r, nil
}

// Start runs a driver's command, once however often it is asked.
func (c *Catalog) Start(ctx context.Context, command string) (*drivers.Driver, error) {
	if d := c.started[command]; d != nil {
		return d, nil
	}
	d, err := drivers.Start(ctx, command)
	if err != nil {
		return nil, err
	}
	c.started[command] = d
	if d.Recipe, err = Complete(d.Recipe); err != nil {
		return nil, fmt.Errorf("the driver's hello is wrong: %w", err)
	}
	return d, nil
}

// Complete checks the names in a user's recipe, and puts them in their proper spelling.
func Complete(r recipes.Recipe) (recipes.Recipe, error) {
	s, err := StoreOf(r)
	r.Store, r.Topologies = s.Name, slices.Clone(r.Topologies)
	for i := 0; i < len(r.Topologies) && err == nil; i++ {
		r.Topologies[i], err = spelling.Find("topology", r.Topologies[i], s.Topologies)
	}
	r.Name = strings.Join(strings.Fields(r.Name), "-") // It starts the ids of findings.
	return r, err
}

// Close stops the drivers.
func (c *Catalog) Close() (err error) {
	for _, d := range c.started {
		err = errors.Join(err, d.Close())
	}
	clear(c.started)
	return err
}

// Scenario loads a built-in scenario or a file.
func (c *Catalog) Scenario(nameOrPath string) (scenarios.Scenario, error) {
	return scenarios.Load(nameOrPath, c.Vocabulary())
}

// Vocabulary is all that a scenario may name.
func (c *Catalog) Vocabulary() scenarios.Vocabulary {
	v := scenarios.Vocabulary{Faults: map[string]scenarios.Shape{}, Messages: map[string][]string{}, Setting: setting}
	for _, r := range c.Recipes {
		v.Recipes = append(v.Recipes, r.Name)
	}
	for _, d := range c.started {
		v.Recipes = append(v.Recipes, d.Recipe.Name)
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

// Settings checks settings that come from outside a scenario, and puts their names in their proper spelling.
func Settings(s scenarios.Settings) (_ scenarios.Settings, err error) {
	if s.Topology != "" {
		if s.Topology, err = spelling.Find("topology", s.Topology, new(Catalog).Vocabulary().Topologies); err != nil {
			return s, fmt.Errorf("topology: %w", err)
		}
	}
	given := s.Set
	s.Set = map[string]string{}
	for key, value := range given {
		if key, err = setting(key, value); err != nil {
			return s, fmt.Errorf("set: %w", err)
		}
		s.Set[key] = value
	}
	return s, s.Validate()
}

// setting returns the proper spelling of some store's setting, or why it cannot have the value.
func setting(key, value string) (string, error) {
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
