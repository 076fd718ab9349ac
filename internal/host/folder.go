package host

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

const (
	folderPrefix = "lockpick-"
	// claimFile is locked for as long as its folder's harness lives.
	claimFile = "lockpick.claim"
)

// newFolder makes a temporary folder, which is the caller's until the claim is closed.
func newFolder() (dir string, claim *os.File, err error) {
	sweepOnce()
	if dir, err = os.MkdirTemp("", folderPrefix); err != nil {
		return "", nil, err
	}
	// It gets its name only once it is locked, or another harness could take the folder for abandoned.
	if claim, err = os.Create(filepath.Join(dir, "claiming")); err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(dir))
	}
	if lock(claim) { // Where files cannot be locked, the folder is left to its janitor.
		_ = os.Rename(claim.Name(), filepath.Join(dir, claimFile))
	}
	return dir, claim, nil
}

func lock(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

// sweepOnce removes this user's folders whose janitor was killed with their harness, as when a CI
// job is cancelled or the machine loses power.
var sweepOnce = sync.OnceFunc(func() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), folderPrefix) {
			continue
		}
		if info, err := entry.Info(); err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
			continue
		}
		dir := filepath.Join(os.TempDir(), entry.Name())
		if claim, err := os.OpenFile(filepath.Join(dir, claimFile), os.O_RDWR, 0); err == nil {
			if lock(claim) {
				_ = os.RemoveAll(dir) // What stays is tried again by the next run.
			}
			_ = claim.Close()
		}
	}
})
