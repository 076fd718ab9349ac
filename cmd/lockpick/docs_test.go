package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/recipes/adapters"
	"github.com/lockpick/lockpick/recipes/flawed"
)

const repository = "../.."

var (
	codeBlock = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	link      = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug = regexp.MustCompile(`[^\pL\pN _-]`)
	// A command in a sentence or a table counts too, unless it has a word for the reader to fill in.
	inlineCommand = regexp.MustCompile("`(lockpick [^`\n]+)`")
	placeholder   = regexp.MustCompile(`[A-Z]{3}|I/N|\bN\b|…`)
	// A whole scenario has one of these at the margin. Other YAML is a fragment, or for another tool.
	wholeScenario = regexp.MustCompile(`(?m)^(steps|workload):`)
)

func pages(t *testing.T) []string {
	docs, _ := filepath.Glob(repository + "/docs/*.md")
	if len(docs) == 0 {
		t.Fatal("found no manual")
	}
	return append(docs, repository+"/README.md")
}

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// eachBlock visits the manual's code blocks in some languages, with the place of each.
func eachBlock(t *testing.T, visit func(place, code string), languages ...string) {
	for _, page := range pages(t) {
		text := contents(t, page)
		for _, at := range codeBlock.FindAllStringSubmatchIndex(text, -1) {
			if slices.Contains(languages, text[at[2]:at[3]]) {
				visit(fmt.Sprintf("%s:%d", filepath.Base(page), 1+strings.Count(text[:at[0]], "\n")), text[at[4]:at[5]])
			}
		}
	}
}

func TestDocsScenariosLoadAndScriptsRun(t *testing.T) {
	s, names := newSession(t), catalog.New(adapters.Recipes()...)
	var scripts []string
	eachBlock(t, func(place, code string) {
		if !wholeScenario.MatchString(code) {
			return
		}
		file := s.write(strings.ReplaceAll(place, ":", "-")+".yaml", code)
		if scenario, err := names.Scenario(filepath.Join(s.dir, file)); err != nil {
			t.Errorf("%s: %v", place, err)
		} else if isShort(scenario) && len(scenario.Recipes) > 0 {
			scripts = append(scripts, file)
		}
	}, "yaml")
	// A replay expects a pass of a lock that has the bug, so a page may show a scenario that fails.
	s.reachesAVerdict(append([]string{"run"}, scripts...))
}

func TestDocsCommandsParseAndQuickOnesRun(t *testing.T) {
	s, done := newSession(t), map[string]bool{}
	eachBlock(t, func(place, code string) {
		if strings.HasPrefix(place, "histories.md") && strings.Contains(code, `"f":"check"`) {
			s.write("history.jsonl", code)
		}
	}, "json")
	try := func(place, code string) {
		for _, target := range makeTarget.FindAllStringSubmatch(code, -1) {
			if !strings.Contains(contents(t, repository+"/Makefile"), "\n"+target[1]+":") {
				t.Errorf("%s: there is no make %s", place, target[1])
			}
		}
		for _, args := range invocations(t, code) {
			line := strings.Join(args, " ")
			switch quick, err := parse(args); {
			case err != nil:
				t.Errorf("%s: lockpick %s: %v", place, line, err)
			case quick && !done[line]:
				done[line] = true
				s.reachesAVerdict(args)
			}
		}
	}
	eachBlock(t, try, "sh", "yaml", "")
	for _, page := range pages(t) {
		for _, span := range inlineCommand.FindAllStringSubmatch(contents(t, page), -1) {
			if !placeholder.MatchString(span[1]) {
				try(filepath.Base(page), span[1])
			}
		}
	}
	t.Log("ran", done)
}

// reachesAVerdict allows a violation, which is what many of the examples are there to show.
func (s *session) reachesAVerdict(args []string) {
	cmd := s.command(args...)
	out, err := cmd.CombinedOutput()
	if code := cmd.ProcessState.ExitCode(); code != 0 && code != 1 || strings.Contains(string(out), "but was expected") {
		s.Errorf("lockpick %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}

func TestDocsGoIsFromExamplesThatCompile(t *testing.T) {
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var examples string
	err := fs.WalkDir(os.DirFS(repository), ".", func(path string, _ fs.DirEntry, err error) error {
		if strings.Contains(path, "example") && strings.HasSuffix(path, ".go") {
			examples += squeeze(contents(t, filepath.Join(repository, path))) + "\n"
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	eachBlock(t, func(place, code string) {
		for paragraph := range strings.SplitSeq(code, "\n\n") {
			if !strings.Contains(examples, squeeze(paragraph)) {
				t.Errorf("%s: this is in neither examples/ nor an example_test.go:\n%s", place, paragraph)
			}
		}
	}, "go")
}

func TestDocsLinksResolve(t *testing.T) {
	prose := func(path string) string { return codeBlock.ReplaceAllString(contents(t, path), "") }
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(prose(page), -1) {
			if strings.Contains(match[1], ":") {
				continue
			}
			file, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			anchored := func(title []string) bool {
				return strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == anchor
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(prose(target), -1), anchored) {
				t.Errorf("%s: %s names no heading", page, match[1])
			}
		}
	}
}

func TestDocsListEveryFlawedRecipeAndKnownBug(t *testing.T) {
	s := newSession(t)
	tables := contents(t, repository+"/docs/recipes.md") + contents(t, repository+"/docs/redis-recipes.md")
	for _, recipe := range flawed.Recipes() {
		if !strings.Contains(tables, "\n| `"+recipe.Name+"` |") {
			t.Errorf("no table has %s", recipe.Name)
		}
	}
	for _, file := range s.testdata("../../../examples/*-bugs/*.yaml") {
		if !strings.Contains(contents(t, repository+"/docs/known-bugs.md"), filepath.Base(file)) {
			t.Errorf("known-bugs.md lacks %s", filepath.Base(file))
		}
	}
}
