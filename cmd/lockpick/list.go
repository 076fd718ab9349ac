package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/nemesis"
	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/scenarios"
)

type entry struct {
	Name     string            `json:"name"`
	Store    string            `json:"store,omitempty"`
	Kind     recipes.Kind      `json:"kind,omitempty"`
	Promises []recipes.Promise `json:"promises,omitempty"`
	About    string            `json:"about"`
}

func listCommand(names *catalog.Catalog) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List recipes, scenarios, faults and guarantees",
		Example: "  lockpick list\n  lockpick list --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			lists, err := listings(names)
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(lists)
			}
			var text strings.Builder
			for _, title := range []string{"recipes", "scenarios", "faults", "guarantees"} {
				fmt.Fprintf(&text, "\n%s\n", strings.ToUpper(title))
				for _, e := range lists[title] {
					if e.Kind != "" {
						e.About = fmt.Sprintf("%s\t%s\t%s", e.Store, e.Kind, e.About)
					}
					fmt.Fprintf(&text, "  %s\t%s\n", e.Name, e.About)
				}
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			_, err = fmt.Fprint(table, text.String()[1:])
			return cmp.Or(err, table.Flush())
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the lists as JSON")
	return cmd
}

func listings(names *catalog.Catalog) (map[string][]entry, error) {
	lists := map[string][]entry{}
	add := func(title string, e entry) { lists[title] = append(lists[title], e) }
	for _, r := range names.Recipes {
		add("recipes", entry{r.Name, cmp.Or(r.Store, "any"), r.Kind, r.Promises, r.About})
	}
	for _, name := range scenarios.Builtin() {
		s, err := names.Scenario(name)
		if err != nil {
			return nil, err
		}
		add("scenarios", entry{Name: name, About: s.About})
	}
	for _, f := range nemesis.Faults {
		add("faults", entry{Name: f.Name, About: f.About})
	}
	for _, g := range checker.Guarantees() {
		add("guarantees", entry{Name: g.Name, About: g.About})
	}
	return lists, nil
}
