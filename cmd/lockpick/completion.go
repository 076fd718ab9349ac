package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/scenarios"
)

// addCompletions teaches the shell the names that the commands take.
func addCompletions(root *cobra.Command, names *catalog.Catalog) {
	words := names.Vocabulary()
	recipe := offer(words.Recipes, cobra.ShellCompDirectiveNoFileComp)
	scenario := offer(scenarios.Builtin(), cobra.ShellCompDirectiveDefault) // With no name to offer, the shell offers files.
	folder := offer(nil, cobra.ShellCompDirectiveFilterDirs)
	arguments := map[string]cobra.CompletionFunc{
		"run": scenario, "explore": recipe, "compare": recipe, "report": folder, "list": cobra.NoFileCompletions, "doctor": cobra.NoFileCompletions,
	}
	flags := map[string]cobra.CompletionFunc{
		"recipe": recipe, "scenario": scenario, "out": folder, "topology": offer(words.Topologies, cobra.ShellCompDirectiveNoFileComp),
	}
	for _, cmd := range root.Commands() {
		cmd.ValidArgsFunction = arguments[cmd.Name()]
		for name, complete := range flags {
			_ = cmd.RegisterFlagCompletionFunc(name, complete) // It fails if the command has no such flag.
		}
	}
}

func offer(names []string, directive cobra.ShellCompDirective) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, typed) }), directive
	}
}
