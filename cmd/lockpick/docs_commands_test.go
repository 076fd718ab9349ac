package main

import (
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/spelling"
	"github.com/lockpick/lockpick/recipes/adapters"
	"github.com/lockpick/lockpick/scenarios"
)

var (
	// invocation is a command at the start of a line, or of a workflow's step. It takes the words up to
	// a comment or an operator, and admits no substitution but variables and arithmetic.
	invocation = regexp.MustCompile(`(?m)^[ -]*(?:run: |\$ )?(?:\w+=\S* )*(?:\S*/)?lockpick` +
		`((?: +(?:'[^'\n]*'|"[^"$\x60\n]*"|\$\(\([\w +]*\)\)|\\\n|[^\s'"\x60#;&|<>()\\])+)+)`)
	workflowExpression = regexp.MustCompile(`\$\{\{.*?\}\}`)
	makeTarget         = regexp.MustCompile(`(?m)^make ([a-z-]+)`)
)

// invocations finds the arguments of each lockpick command in some code, as the shell splits them.
func invocations(t *testing.T, code string) (all [][]string) {
	for _, match := range invocation.FindAllStringSubmatch(workflowExpression.ReplaceAllString(code, "1"), -1) {
		split := exec.Command("sh", "-fuc", `printf '%s\0'`+match[1])
		split.Env = []string{"JOB_COMPLETION_INDEX=0", "HOME=/home/user", "PWD=."}
		words, err := split.Output()
		if err != nil {
			t.Fatalf("%s: %v", match[0], err)
		}
		all = append(all, strings.Split(strings.TrimSuffix(string(words), "\x00"), "\x00"))
	}
	return all
}

func isShort(s scenarios.Scenario) bool { return s.Workload == nil && s.Topology != "sentinel" }

// parse checks a command's flags and names. A quick command takes seconds, and nothing of the reader's own.
func parse(args []string) (quick bool, err error) {
	names := catalog.New(adapters.Recipes()...)
	top := root(names)
	top.InitDefaultCompletionCmd()
	top.InitDefaultHelpCmd()
	top.InitDefaultVersionFlag()
	cmd, rest, err := top.Find(args)
	if err != nil {
		return false, err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(rest); err != nil {
		return false, err
	}
	words := cmd.Flags().Args()
	recipes, scripts := given(cmd, "recipe"), given(cmd, "scenario")
	switch cmd.Name() {
	case "run":
		scripts, quick = words, len(words) == 1
	case "explore", "compare":
		recipes = words
	case "check":
		quick = slices.Equal(words, []string{"history.jsonl"})
	default:
		quick = cmd.Name() != "report"
	}
	problems := []error{cmd.ValidateArgs(words), cmd.ValidateFlagGroups()}
	note := func(_ any, err error) { problems = append(problems, err) }
	for _, name := range recipes {
		note(spelling.Find("recipe", name, names.Vocabulary().Recipes))
	}
	for _, name := range scripts {
		short, err := loadNamed(names, name)
		quick, problems = quick && short, append(problems, err)
	}
	for _, shard := range given(cmd, "shard") {
		note(result.ParseShard(shard))
	}
	for _, topology := range given(cmd, "topology") {
		note(catalog.Settings(scenarios.Settings{Topology: topology}))
	}
	for _, pair := range given(cmd, "set") {
		key, value, _ := strings.Cut(pair, "=")
		note(catalog.Settings(scenarios.Settings{Set: map[string]string{key: value}}))
	}
	slow := slices.ContainsFunc([]string{"driver", "known", "repeat", "backend", "image", "topology", "out"}, cmd.Flags().Changed)
	return quick && !slow, errors.Join(problems...)
}

// given is the values that the command line gave a flag.
func given(cmd *cobra.Command, flag string) []string {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	if values, err := cmd.Flags().GetStringArray(flag); err == nil {
		return values
	}
	return []string{cmd.Flag(flag).Value.String()}
}

// loadNamed loads a built-in scenario, or files of the repository. Any other file is the reader's.
func loadNamed(names *catalog.Catalog, name string) (short bool, err error) {
	if filepath.Ext(name) == "" {
		s, err := names.Scenario(name)
		return isShort(s), err
	}
	if !strings.HasPrefix(name, "examples/") {
		return false, nil
	}
	files, _ := filepath.Glob(filepath.Join(repository, name))
	if len(files) == 0 {
		return false, errors.New("nothing matches " + name)
	}
	for _, file := range files {
		_, bad := names.Scenario(file)
		err = errors.Join(err, bad)
	}
	return false, err
}
