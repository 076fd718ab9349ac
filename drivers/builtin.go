package drivers

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lockpick/lockpick/recipes"
)

// Family is one of our own drivers, which hosts any one of several recipes.
type Family struct {
	Name string
	// Recipes have what a listing needs: name, store, kind and about. The rest comes from hello.
	Recipes []recipes.Recipe
	// Find says which installation of the libraries would be used, or how to install them.
	Find func() (string, error)
	// Command builds the driver if need be, and returns the shell command that hosts the recipe.
	Command func(ctx context.Context, recipe string) (string, error)
}

// Families is our drivers.
var Families = []Family{curator, python}

// cached returns a folder in the user's cache that holds the files, and what build made of them.
// Its name depends on the files and the salt, and it appears whole or not at all.
func cached(files fs.FS, salt string, build func(dir string) error) (string, error) {
	sum := sha256.New()
	sum.Write([]byte(salt))
	if err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		sum.Write(append([]byte(name), data...))
		return err
	}); err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a cache for the driver: %w", err)
	}
	dir := filepath.Join(cache, "lockpick", fmt.Sprintf("%.8x", sum.Sum(nil)))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), "draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft) //nolint:errcheck // It is gone if all went well.
	if err := os.CopyFS(draft, files); err != nil {
		return "", err
	}
	if err := build(draft); err != nil {
		return "", err
	}
	if err := os.Rename(draft, dir); err != nil && !errors.Is(err, fs.ErrExist) { // Another lockpick may have been quicker.
		return "", err
	}
	return dir, nil
}
