package scenarios

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/lockpick/lockpick/internal/spelling"
)

//go:embed builtin/*.yaml
var builtin embed.FS

// Builtin returns the names of the built-in scenarios, sorted.
func Builtin() []string {
	files, _ := builtin.ReadDir("builtin") // the compiler has checked that it is there
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".yaml")
	}
	return names
}

// Load returns the built-in scenario of that name, or else the one in that file.
func Load(nameOrPath string, v Vocabulary) (Scenario, error) {
	var file fs.File
	var err error
	name, unknown := spelling.Find("scenario", nameOrPath, Builtin())
	if unknown == nil {
		nameOrPath = "builtin/" + name + ".yaml"
		file, err = builtin.Open(nameOrPath)
	} else {
		file, err = os.Open(nameOrPath)
	}
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsRune(nameOrPath, filepath.Separator) {
		return Scenario{}, fmt.Errorf("no such file, and %w", unknown)
	}
	if err != nil {
		return Scenario{}, err
	}
	defer func() { _ = file.Close() }()
	// One byte more than the limit is enough for Parse to refuse the file.
	data, err := io.ReadAll(io.LimitReader(file, MaxFileSize+1))
	if err != nil {
		return Scenario{}, err
	}
	return Parse(nameOrPath, data, v)
}

// Parse reads a scenario and checks all that can be known before a server starts. Its errors read
// "file:line: cause". Names take the vocabulary's spelling, and clients' names become lower case.
func Parse(file string, data []byte, v Vocabulary) (Scenario, error) {
	s, err := parse(file, data, &v)
	if err != nil {
		return Scenario{}, fmt.Errorf("%s:%w", file, at(1, err))
	}
	return s, nil
}

func parse(file string, data []byte, v *Vocabulary) (Scenario, error) {
	root, err := readYAML(data)
	if err != nil {
		return Scenario{}, err
	}
	// The version goes first, because a newer file's other fields may be unknown here.
	if version, ok := root.get(versionField.key); ok {
		if err := versionField.readInto(v, nil, version); err != nil {
			return Scenario{}, err
		}
	}
	s := Scenario{Name: nameAfter(file)}
	if err := scenarioFields.read(v, &s, root); err != nil {
		return Scenario{}, err
	}
	if err := check(s, root, v); err != nil {
		return Scenario{}, err
	}
	s.Clients = withMentioned(s.Clients, s.Steps)
	return s, nil
}

// lineError is a cause and the line that it was found on.
type lineError struct {
	line  int
	cause error
}

func (e *lineError) Error() string { return fmt.Sprintf("%d: %v", e.line, e.cause) }
func (e *lineError) Unwrap() error { return e.cause }

// at gives an error a line, unless it is nil or already has a more exact one.
func at(line int, err error) error {
	if err == nil || located(err) {
		return err
	}
	return &lineError{line, err}
}

func located(err error) bool {
	_, ok := errors.AsType[*lineError](err)
	return ok
}

func errorAt(line int, format string, args ...any) error {
	return at(line, fmt.Errorf(format, args...))
}
