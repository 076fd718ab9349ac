package drivers

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/lockpick/lockpick/internal/shell"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/recipes"
)

//go:embed python/*.py
var pythonSources embed.FS

const (
	pythonVariable = "LOCKPICK_PYTHON"
	debianPython   = "/usr/bin/python3" // the only one that sees Debian's packages, and often not first on PATH
)

var python = Family{
	Name: "python",
	Recipes: []recipes.Recipe{
		{Name: "kazoo-lock", Store: "zookeeper", Kind: recipes.Mutex, About: "kazoo's Lock, unmodified"},
		{Name: "kazoo-rw", Store: "zookeeper", Kind: recipes.ReadWrite, About: "kazoo's ReadLock and WriteLock, unmodified"},
		{Name: "kazoo-semaphore", Store: "zookeeper", Kind: recipes.Semaphore, About: "kazoo's Semaphore, unmodified"},
		{Name: "kazoo-election", Store: "zookeeper", Kind: recipes.Election, About: "kazoo's Election, unmodified"},
		{Name: "kazoo-counter", Store: "zookeeper", Kind: recipes.Counter, About: "kazoo's Counter, unmodified"},
		{Name: "redis-py", Store: "redis", Kind: recipes.Mutex, About: "redis-py's Lock, unmodified"},
	},
	Find: func() (string, error) {
		_, found, err := findPython(context.Background(), "kazoo", "redis")
		return found, err
	},
	Command: pythonCommand,
}

func pythonCommand(ctx context.Context, recipe string) (string, error) {
	library, _, _ := strings.Cut(recipe, "-")
	interpreter, _, err := findPython(ctx, library)
	if err != nil {
		return "", err
	}
	dir, err := cached(pythonSources, "", func(string) error { return nil })
	if err != nil {
		return "", err
	}
	return shell.Join(interpreter, filepath.Join(dir, "python", "main.py"), recipe), nil
}

// locateLibraries prints a line for each of its arguments: that package's folder, or nothing. The
// driver does not search the current directory, so neither does this.
const locateLibraries = `import sys
sys.path = [folder for folder in sys.path if folder]
import importlib.util, os
for name in sys.argv[1:]:
    spec = importlib.util.find_spec(name)
    print(os.path.dirname(spec.origin) if spec and spec.origin else "")`

// findPython returns an interpreter that has the libraries, and says where they are.
func findPython(ctx context.Context, libraries ...string) (interpreter, found string, err error) {
	own := os.Getenv(pythonVariable)
	if interpreter, err = exec.LookPath(cmp.Or(own, debianPython)); err != nil {
		if own == "" {
			return "", "", pythonLacks(own, libraries)
		}
		return "", "", fmt.Errorf("%s must name a Python interpreter: %w", pythonVariable, err)
	}
	out, err := exec.CommandContext(ctx, interpreter, append([]string{"-c", locateLibraries}, libraries...)...).Output()
	folders := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if err != nil || len(folders) != len(libraries) {
		return "", "", fmt.Errorf("%s does not run as Python 3; set %s to an interpreter that does", interpreter, pythonVariable)
	}
	var missing []string
	for i, folder := range folders {
		if folder == "" {
			missing = append(missing, libraries[i])
		}
	}
	if len(missing) > 0 {
		return "", "", pythonLacks(own, missing)
	}
	return interpreter, interpreter + " with " + strings.Join(folders, " and "), nil
}

// pythonLacks says how to install libraries for a user's own interpreter, or else for the default.
func pythonLacks(own string, libraries []string) error {
	what, names := "Python's "+strings.Join(libraries, " or "), strings.Join(libraries, " ")
	if own != "" {
		return &store.Missing{What: what, Install: shell.Join(own) + " -m pip install " + names}
	}
	return store.NotInstalled(what, "python3-"+strings.Join(libraries, " python3-"),
		"python && python3 -m venv .venv && .venv/bin/pip install "+names+" && export "+pythonVariable+`="$PWD/.venv/bin/python"`)
}
