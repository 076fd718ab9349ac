package result

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/scenarios"
)

// The files of an output folder.
const (
	File        = "result.json"
	HistoryFile = "history.jsonl"
	ReplayFile  = "scenario.yaml"
)

// DefaultFolder is where output goes unless the user says otherwise.
const DefaultFolder = "lockpick-out"

// Folder is a command's output folder. Nothing in it is ever overwritten.
type Folder struct{ Dir string }

// NewFolder makes the folder, or with no name a new one under lockpick-out. A result that is
// already there is renamed, so that no script can take it for this command's; its paths stay good.
func NewFolder(dir string) (f *Folder, err error) {
	if dir == "" {
		if f, err = NewFolder(DefaultFolder); err == nil {
			f.Dir, err = f.Subfolder(time.Now().Format("20060102-150405"))
		}
		return f, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("make the output folder: %w", err)
	}
	f = &Folder{dir}
	return f, f.takeOver(func() error { return nil })
}

// Subfolder makes a new folder, with a number after the name if that is taken.
func (f *Folder) Subfolder(name string) (string, error) {
	base := filepath.Join(f.Dir, scenarios.SafeName(name))
	for dir, n := base, 2; ; dir, n = fmt.Sprintf("%s-%d", base, n), n+1 {
		if err := os.Mkdir(dir, 0o755); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

// SaveRun writes one run's result beside its history, where it survives whatever ends the command.
func (f *Folder) SaveRun(dir string, run Run) error {
	r := New([]Run{run}, run.Seed, time.Duration(run.Seconds*float64(time.Second)))
	return write(filepath.Join(dir, File), os.O_TRUNC, r.WriteJSON)
}

// Adopt copies the folders of a run, or of its findings, into this one, and has the run name the copies.
func (f *Folder) Adopt(run *Run) error {
	copies := map[string]string{}
	var failure error
	run.rename(func(old string) string {
		from := filepath.Dir(old)
		if copies[from] == "" && failure == nil {
			if copies[from], failure = f.Subfolder(filepath.Base(from)); failure == nil {
				failure = os.CopyFS(copies[from], os.DirFS(from))
			}
		}
		return filepath.Join(copies[from], filepath.Base(old))
	})
	if failure != nil || run.Search != nil {
		return failure
	}
	return f.SaveRun(filepath.Dir(run.History), *run)
}

// NameOf makes a name for a scenario or a folder of a finding's id.
func NameOf(id string) string {
	name := scenarios.SafeName(id)
	return strings.ToValidUTF8(name[max(0, len(name)-scenarios.MaxNameLength):], "")
}

// SaveHistory writes events into a new folder, and returns the file's path.
func (f *Folder) SaveHistory(name string, events []history.Event) (string, error) {
	dir, err := f.Subfolder(name)
	if err != nil {
		return "", err
	}
	var text bytes.Buffer
	w, path := history.NewWriter(&text), filepath.Join(dir, HistoryFile)
	for _, e := range events {
		err = cmp.Or(err, w.Write(e))
	}
	return path, errors.Join(err, w.Flush(), os.WriteFile(path, text.Bytes(), 0o644))
}

// SaveFinding writes the history and the replay of a search's finding, and has the finding name them.
func (f *Folder) SaveFinding(v *Violation, replay scenarios.Scenario, events []history.Event) (err error) {
	if v.History, err = f.SaveHistory(replay.Name, events); err != nil {
		return err
	}
	v.Replay = filepath.Join(filepath.Dir(v.History), ReplayFile)
	return os.WriteFile(v.Replay, scenarios.Marshal(replay), 0o644)
}

// WriteJSON writes the result as result.json holds it.
func (r Result) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
