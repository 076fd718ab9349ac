package result

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestCommandsThatShareAFolderLoseNothing(t *testing.T) {
	const commands = 16
	dir := t.TempDir()
	seed := func(w io.Writer, r Result) error {
		_, err := fmt.Fprint(w, r.Seed)
		return err
	}
	var all sync.WaitGroup
	for i := range int64(commands) {
		all.Go(func() {
			f, err := NewFolder(dir)
			if err == nil {
				err = f.Save(New(nil, i, 0), View{JUnitFile, seed}, View{HTMLFile, seed})
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	earlier, _ := filepath.Glob(filepath.Join(dir, "earlier*"))
	kept := map[int64]bool{}
	for _, dir := range append(earlier, dir) {
		r, err := Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		kept[r.Seed] = true
		for _, name := range []string{JUnitFile, HTMLFile} {
			if text, _ := os.ReadFile(filepath.Join(dir, name)); string(text) != fmt.Sprint(r.Seed) {
				t.Errorf("%s has the result of command %d, and the %s of %q", dir, r.Seed, name, text)
			}
		}
	}
	if len(kept) != commands {
		t.Errorf("%d results of %d are left", len(kept), commands)
	}
}
